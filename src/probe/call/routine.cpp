#include "probe/call/routine.h"

#include <algorithm>
#include <stdexcept>

#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

struct Keyword {
  const char* name;
  Argument::Type type;
  Slot slot;
  const char* letters;
};

const Keyword kKeywords[] = {
    {"layout", Argument::flag, kLayout, "CR"},
    {"order", Argument::flag, kLayout, "CR"},
    {"side", Argument::flag, kSide, "LR"},
    {"uplo", Argument::flag, kUplo, "UL"},
    {"trans", Argument::flag, kTransA, "NTC"},
    {"transa", Argument::flag, kTransA, "NTC"},
    {"transb", Argument::flag, kTransB, "NTC"},
    {"diag", Argument::flag, kDiag, "NU"},
    {"m", Argument::size, kM, ""},
    {"n", Argument::size, kN, ""},
    {"k", Argument::size, kK, ""},
    {"kl", Argument::size, kKl, ""},
    {"ku", Argument::size, kKu, ""},
    {"alpha", Argument::scalar, kAlpha, ""},
    {"beta", Argument::scalar, kBeta, ""},
};

// Every probe parses every signature as it starts, so this makes no string.
bool has_tag(const std::vector<std::string>& tags, const char* wanted) {
  for (const std::string& tag : tags) {
    if (tag[0] == wanted[0] && tag == wanted) return true;
  }
  return false;
}

int take_named_slot(Routine& routine) {
  const int slot = kFirstNamedSlot + routine.named_slots++;
  if (slot >= kSecond) throw std::length_error(routine.name + " has too many flags, sizes and strides");
  return slot;
}

void make_stride(Routine& routine, Argument& argument, int position) {
  // Two strides in a row describe two operands in one piece of memory.
  if (routine.stride_arguments.back() >= 0) {
    routine.operand_arguments.push_back(routine.operand_arguments.back());
    routine.stride_arguments.push_back(-1);
  }
  argument.type = argument.name[0] == 'l' ? Argument::leading_dimension : Argument::increment;
  argument.operand_index = static_cast<int>(routine.operand_arguments.size()) - 1;
  argument.slot =
      argument.operand_index < kStrideSlots ? kStride + argument.operand_index : take_named_slot(routine);
  routine.stride_arguments.back() = position;
}

// Gives its type to an argument whose name is no keyword.
void classify(Routine& routine, Argument& argument, const std::vector<std::string>& tags) {
  const int position = static_cast<int>(routine.arguments.size());
  const Argument* measured =
      argument.name[0] == 'l' ? routine.argument_named(argument.name.substr(1)) : nullptr;
  if (!argument.letters.empty() || has_tag(tags, "size")) {
    argument.type = argument.letters.empty() ? Argument::size
                    : argument.integer       ? Argument::choice
                                             : Argument::flag;
    if (argument.type == Argument::choice) argument.words = split(argument.letters, ',');
    argument.slot = take_named_slot(routine);
  } else if (argument.name == "info" || has_tag(tags, "callback")) {
    argument.type = argument.name == "info" ? Argument::info : Argument::callback;
  } else if (has_tag(tags, "work")) {
    argument.type = Argument::workspace;
    argument.workspace_index = static_cast<int>(routine.workspace_arguments.size());
    routine.workspace_arguments.push_back(position);
  } else if (measured != nullptr && measured->type == Argument::workspace) {
    argument.type = Argument::workspace_length;
    argument.workspace_index = measured->workspace_index;
  } else if (starts_with(argument.name, "stride")) {
    argument.type = Argument::batch_stride;
    argument.operand_index = static_cast<int>(routine.operand_arguments.size()) - 1;
  } else if (starts_with(argument.name, "ld") || starts_with(argument.name, "inc")) {
    make_stride(routine, argument, position);
  } else {
    argument.operand_index = static_cast<int>(routine.operand_arguments.size());
    routine.operand_arguments.push_back(position);
    routine.stride_arguments.push_back(-1);
  }
}

// The name comes first.
std::vector<std::string> tags_of(const std::string& word) {
  std::vector<std::string> tags = split(word.substr(0, word.find('=')), ':');
  if (tags[0] == "iwork" || tags[0] == "bwork") tags.insert(tags.end(), {"work", "int"});
  if (tags[0] == "rwork") tags.insert(tags.end(), {"work", "real"});
  if (tags[0] == "rwork" || tags[0] == "lrwork") tags.emplace_back("if-complex");
  if (tags[0] == "layout") tags.emplace_back("if-c");
  return tags;
}

bool takes(const Routine& routine, const std::vector<std::string>& tags) {
  return !has_tag(tags, routine.complex ? "if-real" : "if-complex") &&
         (routine.is_c() || !has_tag(tags, "if-c")) && !(routine.lapacke && contains(tags[0], "work"));
}

Use use_of(const std::vector<std::string>& tags) {
  if (has_tag(tags, "out")) return Use::out;
  return has_tag(tags, "inout") ? Use::inout : has_tag(tags, "scratch") ? Use::scratch : Use::in;
}

// Returns the argument's index. It is added unless the routine has one of that name.
int find_or_add_argument(Routine& routine, const std::string& word, const std::vector<std::string>& tags) {
  if (const Argument* known = routine.argument_named(tags[0]))
    return static_cast<int>(known - routine.arguments.data());
  if (routine.arguments.size() == kMostArguments)
    throw std::length_error(routine.name + " has too many arguments");

  Argument argument;
  argument.name = tags[0];
  argument.use = use_of(tags);
  argument.logical = has_tag(tags, "logical");
  argument.integer = argument.logical || has_tag(tags, "int");
  argument.real = !routine.complex || argument.integer || has_tag(tags, "real");
  argument.by_value = has_tag(tags, "value");
  argument.is_result = has_tag(tags, "result");
  if (word.find('=') != std::string::npos) argument.letters = word.substr(word.find('=') + 1);
  for (const Keyword& keyword : kKeywords) {
    if (!has_tag(tags, keyword.name)) continue;
    argument.type = keyword.type;
    argument.slot = keyword.slot;
    if (argument.letters.empty()) argument.letters = keyword.letters;
  }
  if (argument.slot < 0) classify(routine, argument, tags);
  if (argument.type == Argument::size && !routine.is_band_width(argument.slot))
    routine.sides.push_back(argument.slot);
  routine.arguments.push_back(std::move(argument));
  return static_cast<int>(routine.arguments.size()) - 1;
}

Invocation parse_signature(Routine& routine, const std::string& name, const char* signature) {
  Invocation invocation;
  invocation.name = name;
  const std::vector<std::string> words = split(signature, ' ');
  routine.arguments.reserve(words.size());
  invocation.arguments.reserve(words.size());
  for (const std::string& word : words) {
    if (word[0] == '?') {
      const std::vector<std::string> sides = split(word, '=');
      routine.form_name = sides[0].substr(1);
      routine.forms = split(sides[1], ',');
      continue;
    }
    const std::vector<std::string> tags = tags_of(word);
    if (!takes(routine, tags)) continue;
    invocation.arguments.push_back(find_or_add_argument(routine, word, tags));
    invocation.has_query |= routine.arguments[invocation.arguments.back()].type == Argument::workspace_length;
  }
  return invocation;
}

}  // namespace

Routine routine_of(const Family& family, size_t precision, bool is_c) {
  Routine routine;
  routine.family = &family;
  routine.lapacke = is_c && routine.is(kLapack);
  routine.cblas = is_c && !routine.lapacke;
  routine.complex = precision >= 2;
  routine.format = routine.is(kAllBfloat16) ? kBfloat16 : precision % 2 == 0 ? kSingle : kDouble;
  const std::string prefix = routine.cblas ? "cblas_" : routine.lapacke ? kLapackePrefix : "";
  routine.name = prefix + split(family.names, ' ').at(precision);
  if (routine.cblas && routine.complex && contains(routine.name, "dot")) routine.name += "_sub";
  const Invocation own = parse_signature(routine, routine.name, family.signature);
  for (const EarlierCall& earlier : family.earlier_calls) {
    routine.invocations.push_back(
        parse_signature(routine, prefix + split(earlier.names, ' ').at(precision), earlier.signature));
    routine.invocations.back().has_query = false;  // its own checks make that
  }
  routine.invocations.push_back(own);
  return routine;
}

void add_family(const Family& family, std::vector<Routine>& all) {
  const std::vector<std::string> names = split(family.names, ' ');
  for (size_t precision = 0; precision < names.size(); ++precision) {
    if (names[precision] == "-") continue;
    all.push_back(routine_of(family, precision, false));
    if ((family.traits & kFortranOnly) == 0) all.push_back(routine_of(family, precision, true));
  }
}

bool Routine::has(Argument::Type type) const {
  return std::any_of(arguments.begin(), arguments.end(), [&](const Argument& a) { return a.type == type; });
}

const Argument* Routine::argument_named(const std::string& argument) const {
  for (const Argument& candidate : arguments) {
    if (candidate.name == argument) return &candidate;
  }
  return nullptr;
}

const Argument* Routine::argument_in(int slot) const {
  for (const Argument& argument : arguments) {
    if (argument.slot == slot) return &argument;
  }
  return nullptr;
}

}  // namespace call
}  // namespace numport
