#include "probe/core/c_text.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "protocol/text.h"

namespace numport {
namespace {

// Nothing in a path may end the comment, or start another.
std::string comment_lines(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(text, '\n')) {
    lines += " * ";
    for (const char letter : line) {
      const char last = lines.back();
      if ((letter == '/' && last == '*') || (letter == '*' && last == '/') || (letter == '?' && last == '?'))
        lines += "''";
      lines += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
    lines += "\n";
  }
  return lines;
}

bool is_in_name(char letter) { return isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string without_between(std::string text, const std::string& opening, const std::string& closing) {
  for (size_t start = 0; (start = text.find(opening, start)) != std::string::npos;) {
    const size_t end = text.find(closing, start + opening.size());
    text.replace(start, end == std::string::npos ? end : end + closing.size() - start, " ");
  }
  return text;
}

// A word in a comment or a string would bring in a definition that the compiler then calls unused.
void add_names(const std::string& code, std::set<std::string>& names) {
  const std::string text = without_between(without_between(code, "/*", "*/"), "\"", "\"");
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), is_in_name);
    if (start != end) names.emplace(start, end);
    start = std::find_if(end, text.end(), is_in_name);
  }
}

// A paragraph ends at a blank line before one that is not indented.
std::vector<std::string> paragraphs_of(const std::string& source) {
  std::vector<std::string> paragraphs;
  size_t start = 0;
  for (size_t end = 0; (end = source.find("\n\n", end + 1)) != std::string::npos;) {
    if (source[end + 2] == ' ') continue;
    paragraphs.push_back(source.substr(start, end + 2 - start));
    start = end + 2;
  }
  paragraphs.push_back(source.substr(start));
  return paragraphs;
}

// Whether it defines a static function or variable, a struct or an enumerator of one of these names.
bool defines_any(const std::string& paragraph, const std::set<std::string>& wanted) {
  std::set<std::string> defined;
  for (const std::string& line : split(paragraph, '\n')) {
    if (starts_with(line, "enum ")) add_names(paragraph.substr(paragraph.find('{')), defined);
    if (!starts_with(line, "static ") && !starts_with(line, "struct ")) continue;
    std::string head = line.substr(0, line.find_first_of("([=;{"));
    head.erase(head.find_last_not_of(' ') + 1);
    defined.insert(head.substr(head.rfind(' ') + 1));
  }
  return std::any_of(defined.begin(), defined.end(),
                     [&](const std::string& name) { return wanted.count(name) > 0; });
}

}  // namespace

std::string c_definitions_for(const std::string& user, const std::string& source) {
  std::set<std::string> wanted;
  add_names(user, wanted);
  const std::vector<std::string> paragraphs = paragraphs_of(source);
  std::string text;
  // C defines a name before it is used, so one pass from the end finds them all.
  for (auto paragraph = paragraphs.rbegin(); paragraph != paragraphs.rend(); ++paragraph) {
    if (!defines_any(*paragraph, wanted)) continue;
    add_names(*paragraph, wanted);
    text.insert(0, *paragraph);
  }
  return text;
}

std::string c_string(const std::string& text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= ' ' && byte <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += plain ? std::string(1, letter) : printed("\\%03o", byte);
  }
  return literal + "\"";
}

std::string c_double(double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  return printed("%.17g", value);
}

std::string c_shortest(double value, bool is_float) {
  for (int digits = 6; std::isfinite(value) && digits < 17; ++digits) {
    std::string text = printed("%.*g", digits, value);
    const double read = strtod(text.c_str(), nullptr);
    if (value != 0 && (is_float ? static_cast<float>(read) : read) == value) return text;
  }
  return value == 0 && std::signbit(value) ? "-0.0" : c_double(value);
}

std::vector<std::string> c_shortest(const std::vector<double>& values, bool is_float) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const double value : values) texts.push_back(c_shortest(value, is_float));
  return texts;
}

std::string c_heading(const std::string& what, const Request& request, const std::string& argument) {
  const LibraryFacts& facts = request.subject == Subject::mpi ? request.mpi.facts : request.blas.facts;
  const bool is_blas = request.subject == Subject::blas;
  std::string library = facts.vendor == "unknown" ? "" : facts.vendor + " " + facts.version;
  if (is_blas && !facts.kernel.empty()) library += ", with the " + facts.kernel + " kernels";
  if (is_blas) library += "\n" + facts.configuration;
  const std::string ending = argument.empty() && is_blas ? "  # or add the path of another build" : argument;
  return "/*\n" + comment_lines(what + "\n" + library) +
         comment_lines(request.program.build_command + ending) +
         comment_lines(
             "It fails, crashes or hangs unless all that it checks is right. Written by numport for\n" +
             request.case_id) +
         " */\n";
}

std::string c_list(std::string opening, const std::vector<std::string>& items, const std::string& closing) {
  constexpr size_t kLineWidth = 118;
  for (size_t index = 0; index < items.size(); ++index) {
    const bool is_full = opening.size() - (opening.rfind('\n') + 1) + items[index].size() > kLineWidth;
    opening += (index == 0 ? "" : is_full ? ",\n      " : ", ") + items[index];
  }
  return opening + closing;
}

std::string c_includes_for(const std::string& code) {
  static const std::vector<std::pair<const char*, std::vector<std::string>>> headers = {
      {"complex.h", {"double complex"}},
      {"dlfcn.h", {"dlopen("}},
      {"math.h", {"fabs(", "isnan(", "isfinite(", "NAN", "INFINITY"}},
      {"stdint.h", {"int8_t", "int16_t", "int32_t", "int64_t"}},
      {"stdio.h", {"printf(", "puts("}},
      {"stdlib.h", {"malloc(", "setenv("}},
      {"string.h", {"memset(", "memcpy("}},
      {"sys/mman.h", {"mmap("}}};
  std::string lines;
  for (const auto& header : headers) {
    if (std::any_of(header.second.begin(), header.second.end(),
                    [&](const std::string& word) { return contains(code, word); }))
      lines += printed("#include <%s>\n", header.first);
  }
  return lines;
}

std::string if_short(const std::string& program) {
  constexpr std::ptrdiff_t kMostLines = 50;
  return std::count(program.begin(), program.end(), '\n') > kMostLines ? "" : program;
}

std::string c_setenv(const Environment& environment) {
  std::string statements;
  for (const auto& variable : environment) {
    statements += "  setenv(" + c_string(variable.first) + ", " + c_string(variable.second) + ", 1);\n";
  }
  return statements;
}

}  // namespace numport
