#include "driver/triage/log/reader.h"

#include <unistd.h>
#include <zlib.h>

#include <csignal>
#include <cstring>
#include <memory>

#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/triage/log/frames.h"
#include "driver/triage/log/known_messages.h"
#include "driver/triage/log/scanning.h"

namespace numport {
namespace {

using namespace scanning;

constexpr size_t kLongestLine = 4096;
constexpr size_t kLongestQuote = 300;
constexpr size_t kMostFrames = 64;
constexpr size_t kMostStacks = 64;
constexpr size_t kMostTracebacks = 256;
// What was printed further than this before a failure is taken for something that the job survived.
constexpr uint64_t kNearLines = 1000;
constexpr uint64_t kLinesWithinStack = 20;

struct SignalName {
  int number;
  Text name;
  Text description;
};

constexpr SignalName kSignals[] = {{SIGSEGV, "SIGSEGV", "Segmentation fault"},
                                   {SIGILL, "SIGILL", "Illegal instruction"},
                                   {SIGBUS, "SIGBUS", "Bus error"},
                                   {SIGFPE, "SIGFPE", "Floating point exception"},
                                   {SIGABRT, "SIGABRT", "Aborted"},
                                   {SIGKILL, "SIGKILL", "Killed"}};

int signal_in(Text line) {
  if (has_any(line, {"handler", "Handler"}) && !has_any(line, {"Caught", "caught", "received"})) return 0;
  const auto number_after = [&](Text marker) { return number_at(after(line, marker)).value_or(0); };
  const bool tells_of_signal =
      has_any(line, {"ignal", "SIGNAL", "core dumped", "Fatal Python", "srun: ", "forrtl"});
  const int number = !tells_of_signal && !has_any(line, {"exitcode", "EXIT CODE"})
                         ? 0
                         : std::max({number_after("on signal "), number_after("Caught signal "),
                                     number_after("BY SIGNAL: "), number_after("EXIT CODE: ") - 128,
                                     -number_at(after(after(line, "exitcode"), ":")).value_or(0)});
  for (const SignalName& signal : kSignals) {
    // "Killed" and "Aborted" are ordinary words, so they count only where a shell or a launcher says them.
    const bool is_word = signal.number == SIGABRT || signal.number == SIGKILL;
    const bool is_from_shell = line == signal.description || (has(line, ": line ") && has(line, "  "));
    if (number == signal.number || (tells_of_signal && has(line, signal.name)) ||
        ((!is_word || tells_of_signal || is_from_shell) && has(line, signal.description)))
      return signal.number;
  }
  return has_any(line,
                 {"segmentation fault", "Sanitizer: SEGV", "Sanitizer: stack-overflow", "EXC_BAD_ACCESS"})
             ? SIGSEGV
             : 0;
}

std::optional<int> rank_named_in(Text line) {
  for (const Text marker : {"local_rank: ", "process rank ", ": task ", ": tasks ", " RANK ", "on rank "}) {
    if (const std::optional<int> rank = number_at(after(line, marker)); rank >= 0) return rank;
  }
  return {};
}

Text host_named_in(Text line) {
  if (has(line, "srun: error: ") && has(line, ": task")) return before(after(line, "srun: error: "), ":");
  return first_word(has(line, " on node ") ? after(line, " on node ") : after(line, "RUNNING AT "));
}

// "ValueError: ..." or "torch.OutOfMemoryError". After a traceback, any name will do.
bool is_exception(Text body, bool follows_traceback) {
  const Text name = before(body, ":");
  if (!consists_of(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.")) return false;
  if (!follows_traceback)
    return ends(name, "Error") && name != "Error" && begins(body.substr(name.size()), ": ");
  const Text last = name.substr(name.rfind('.') + 1);
  return !last.empty() && isupper(static_cast<unsigned char>(last[0])) != 0 &&
         (ends(last, "Error") || ends(last, "Exception") || ends(last, "Interrupt") || has(body, ": "));
}

// Drops a terminal's colour codes, and the null bytes that a network file system leaves in a shared log.
void clean(std::string& line) {
  size_t kept = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\033' && line[at + 1] == '[') {
      at = std::min(line.find_first_not_of("0123456789;?", at + 2), line.size());
    } else if (line[at] != '\0') {
      line[kept++] = line[at];
    }
  }
  line.resize(kept);
}

std::string quoted_part(Text text) { return std::string(trimmed(text).substr(0, kLongestQuote)); }

}  // namespace

std::string JobLog::telling_line() const {
  if (!exception.empty()) return exception;
  return !messages.empty() && messages[0].known->effect != KnownMessage::follows ? messages[0].text
                                                                                 : last_line;
}

void LogReader::take(Text bytes) {
  for (size_t start = 0, at = 0; at <= bytes.size(); ++at) {
    if (at < bytes.size() && bytes[at] != '\n' && bytes[at] != '\r') continue;
    unended_.append(bytes.substr(start, std::min(at - start, kLongestLine - unended_.size())));
    start = at + 1;
    if (at == bytes.size()) return;
    end_line();
    number_ += bytes[at] == '\n' ? 1 : 0;
  }
}

LogReader::Line LogReader::without_labels(Text whole) {
  Line line;
  line.whole = line.body = trimmed(begins(whole, "\xEF\xBB\xBF") ? whole.substr(3) : whole);
  for (;;) {
    const Text word = first_word(line.body);
    const bool is_level =
        word.size() > 6 && ends(word, ":") && consists_of(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ:");
    const bool is_time =
        word.size() >= 8 && consists_of(word, "0123456789-:.,/+TZ") && !consists_of(word, "0123456789");
    Text label;
    if (begins(word, "[") && has(line.body, "]") && !begins(word, "[0x")) {
      label = line.body.substr(0, line.body.find(']', begins(word, "[[") ? line.body.find(']') + 1 : 0) + 1);
      if (label.empty()) break;
      const Text inside = label.substr(1, label.size() - 2);
      const int rank = number_at(begins(inside, "rank") ? inside.substr(4) : after(inside, ",")).value_or(-1);
      const bool is_process = has(inside, ":") && isalpha(static_cast<unsigned char>(inside[0])) != 0 &&
                              !has(before(inside, ":"), " ") && number_at(after(inside, ":"));
      if (rank >= 0 && !has(inside, ":")) line.rank = rank;
      if (is_process) line.host = before(inside, ":");
      if (is_process && line.rank < 0)
        line.source = std::to_string(number_at(after(inside, ":")).value_or(0));
    } else if (ends(word, ":") && consists_of(word.substr(0, word.size() - 1), "0123456789")) {
      label = word;
      line.rank = number_at(word).value_or(-1);
    } else if (begins_with_any(word, {"<stderr>:", "<stdout>:"})) {
      label = word.substr(0, word.find(':') + 1);
    } else if (is_level || is_time) {
      label = word;
    } else if (word == "*" || word == "|" || word == ">" || begins(word, ":")) {
      label = word.substr(0, 1);
    } else {
      break;
    }
    line.body = trimmed(line.body.substr(label.size()));
  }
  if (line.rank >= 0) line.source = "rank " + std::to_string(line.rank);
  return line;
}

void LogReader::end_line() {
  clean(unended_);
  const Line line = without_labels(unended_);
  if (!line.body.empty() && !take_native_frame(line) && !take_python(line)) {
    take_signal(line);
    take_message(line);
    take_last_line(line);
  }
  unended_.clear();
}

bool LogReader::take_native_frame(const Line& line) {
  // gdb and gfortran continue a frame on a second line.
  if (!stacks_.empty() && number_ <= stack_line_ + 1 && begins_with_any(line.body, {"at ", "from /"})) {
    if (skips_stack_ || stacks_.back().frames.empty()) return true;
    StackFrame& last = stacks_.back().frames.back();
    (line.body[0] == 'a' ? last.source : last.module) = after_first_word(line.body);
    return true;
  }
  const std::optional<LoggedFrame> logged = native_frame_in(line.body);
  if (!logged) return false;
  const bool is_later = number_ > stack_line_ + kLinesWithinStack;
  const bool is_of_crash =
      log_.signal != 0 && log_.signal != SIGKILL && stack_line_ + kLinesWithinStack >= signal_line_;
  if (is_later && !is_of_crash) stacks_.clear();
  if (stacks_.empty()) {
    if (!signal_source_.empty() && !line.source.empty() && line.source != signal_source_) return true;
    stack_source_ = line.source;
  }
  if (line.source != stack_source_) return true;
  if (stacks_.empty() || is_later || logged->is_first || has(line.whole, "[ 0]")) {
    skips_stack_ = stacks_.size() == kMostStacks;
    if (!skips_stack_) stacks_.emplace_back();
  }
  stack_line_ = number_;
  Stack& stack = stacks_.back().frames;
  if (skips_stack_) return true;
  // UCX's handler goes on through frames without names.
  const bool is_handlers =
      stack.empty() && logged->frame.function.empty() && has(logged->frame.module, "libucs");
  if (is_signal_frame(logged->frame)) {
    stack.clear();
  } else if (stack.size() < kMostFrames && !is_handlers) {
    stack.push_back(logged->frame);
  }
  return true;
}

bool LogReader::take_python(const Line& line) {
  if (begins_with_any(line.body,
                      {"Traceback (most recent", "Current thread 0x", "Stack (most recent", "Thread 0x"})) {
    if (tracebacks_.size() == kMostTracebacks) tracebacks_.clear();
    Traceback& traceback = tracebacks_[line.source];
    // Of a dump, only the thread that crashed counts, or else the last one, which is the main thread.
    const bool is_wanted = line.body[1] == 'r' || dump_.empty() || (line.body[1] == 'h' && log_.signal == 0);
    if (!is_wanted || (line.body[1] == 'h' && log_.signal != 0)) return tracebacks_.erase(line.source), true;
    traceback = {{}, line.body[1] != 'r', traceback.is_chained};
    return true;
  }
  if (begins_with_any(line.body, {"During handling of the above", "The above exception was"}) &&
      tracebacks_.size() < kMostTracebacks)
    return tracebacks_[line.source].is_chained = true;
  const auto open = tracebacks_.find(line.source);
  if (const std::optional<std::string> frame = python_frame_in(line.body)) {
    if (open == tracebacks_.end()) return true;
    std::vector<std::string>& frames = open->second.frames;
    if (frames.size() == kMostFrames && !open->second.is_dump) frames.erase(frames.begin());
    if (frames.size() < kMostFrames) frames.push_back(*frame);
    if (open->second.is_dump) dump_ = frames;
    return true;
  }
  const bool has_traceback =
      open != tracebacks_.end() && !open->second.is_dump && !open->second.frames.empty();
  if (is_exception(line.body, has_traceback)) {
    take_exception(line, has_traceback ? open->second : Traceback());
    tracebacks_.erase(line.source);
  } else if (open != tracebacks_.end() && open->second.is_dump && !open->second.frames.empty() &&
             !line.source.empty()) {
    tracebacks_.erase(open);
  }
  return false;
}

// The first of the exceptions at the end of a log is the cause of the others.
void LogReader::take_exception(const Line& line, const Traceback& traceback) {
  const KnownMessage* known = known_message_in(line.body);
  const bool follows =
      (known != nullptr && known->effect == KnownMessage::follows) || has(line.body, "SignalException");
  // After an error of a library, the clean-up often raises it again.
  const bool is_later_of_same = line.source == exception_source_ && !traceback.is_chained &&
                                !traceback.frames.empty() && known_message_in(log_.exception) == nullptr &&
                                (!line.source.empty() || known != nullptr);
  const bool replaces =
      log_.exception.empty() ||
      (!follows && (exception_follows_ || number_ > exception_line_ + kNearLines || is_later_of_same));
  if (!replaces) return;
  log_.exception = quoted_part(line.body);
  exception_frames_.assign(traceback.frames.rbegin(), traceback.frames.rend());
  exception_line_ = number_ + 1;
  exception_source_ = line.source;
  exception_rank_ = line.rank;
  exception_follows_ = follows;
}

void LogReader::take_signal(const Line& line) {
  const bool is_termination = has(line.body, "BAD TERMINATION");
  const int signal = signal_in(line.body);
  if (is_termination || has(line.body, " RANK ")) listed_rank_ = rank_named_in(line.body).value_or(-1);
  // A launcher kills the other ranks after one has crashed, and may report those first.
  if (signal != 0 && (log_.signal == 0 || (log_.signal == SIGKILL && signal != SIGKILL))) {
    log_.signal = signal;
    log_.rank = line.rank >= 0 ? line.rank : listed_rank_;
    log_.host = line.host;
    signal_line_ = number_ + 1;
    signal_source_ = line.source;
    dump_.clear();
  }
  if (log_.signal == 0) return;
  if (signal == log_.signal && log_.rank < 0) log_.rank = rank_named_in(line.body).value_or(line.rank);
  if (signal == log_.signal && log_.host.empty()) log_.host = host_named_in(line.body);
  if (line.source != signal_source_ || number_ > signal_line_ + kLinesWithinStack) return;
  log_.is_protected |= has_any(line.body, {"Invalid permissions", "invalid permissions"});
  const Text address =
      first_word(after(line.body, has(line.body, "at address:") ? "at address:" : "at address"));
  if (!log_.address)
    log_.address = begins(address, "(nil)") ? 0 : number_at<uint64_t>(after(address, "0x"), 16);
}

void LogReader::take_message(const Line& line) {
  if (const KnownMessage* known = known_message_in(line.whole)) {
    JobLog::Message& message = messages_[known];
    if (message.known == nullptr || number_ > message.line + kNearLines)
      message = {known, number_ + 1, quoted_part(line.body)};
  }
  // compute-sanitizer: "=========     at f(float *)+0x70" or "at 0x70 in f(float *)".
  const Text place = trimmed(after(line.body, "========="));
  if (log_.kernel.empty() && begins(place, "at "))
    log_.kernel = quoted_part(
        before(before(begins(place, "at 0x") ? after_last(place, " in ") : place.substr(3), "+0x"), " in /"));
}

void LogReader::take_last_line(const Line& line) {
  const bool is_rule = line.body.size() >= 20 && consists_of(line.body, "-=*");
  is_in_notice_ = !is_rule && (is_in_notice_ ||
                               begins_with_any(line.body, {"Primary job ", "mpirun ", "mpiexec ", "prterun ",
                                                           "MPI_ABORT was", "=   BAD TERM"}));
  if (!is_rule && !is_in_notice_ &&
      !begins_with_any(line.body,
                       {"*** ", "srun: ", "YOUR APPLICATION", "This typically refers", "Please see the FAQ",
                        "Signal: ", "Signal code: ", "Failing at address", "Extension modules: "}))
    log_.last_line.assign(line.body.substr(0, kLongestQuote));
}

std::vector<ThreadStack> LogReader::stacks_of_failure() const {
  std::vector<ThreadStack> stacks;
  std::copy_if(stacks_.begin(), stacks_.end(), std::back_inserter(stacks),
               [](const ThreadStack& stack) { return !stack.frames.empty(); });
  if (stacks.empty() || stack_line_ + kNearLines < log_.line) return {};
  if (log_.signal == 0 || log_.signal == SIGKILL) return stacks;
  // gdb prints where the thread has stopped, and later its whole stack, perhaps among those of other threads.
  const auto whole = std::find_if(stacks.begin(), stacks.end(), [&](const ThreadStack& stack) {
    return stack.frames.size() > 1 && stack.frames[0].place() == stacks[0].frames[0].place();
  });
  return {whole == stacks.end() ? stacks[0] : *whole};
}

JobLog LogReader::finish() {
  end_line();
  uint64_t last = std::max(signal_line_, exception_line_);
  uint64_t last_message = 0;
  for (const auto& [known, message] : messages_) {
    if (known->effect != KnownMessage::warns) last_message = std::max(last_message, message.line);
  }
  const bool has_crashed = log_.signal != 0 && log_.signal != SIGKILL;
  if (!has_crashed) last = std::max(last, last_message);
  if (exception_line_ + kNearLines < (has_crashed ? signal_line_ : last) ||
      (exception_follows_ && log_.signal != 0))
    log_.exception.clear();
  log_.line = has_crashed               ? signal_line_
              : !log_.exception.empty() ? exception_line_
              : last != 0               ? last
              : stacks_.empty()         ? (dump_.empty() ? 0 : number_)
                                        : stack_line_ + 1;
  for (const auto& [known, message] : messages_) {
    const bool is_near = known->effect == KnownMessage::warns || message.line + kNearLines >= log_.line;
    if (is_near && (known->effect != KnownMessage::follows || !has_crashed)) log_.messages.push_back(message);
  }
  log_.threads = stacks_of_failure();
  log_.python = !dump_.empty()           ? dump_
                : log_.exception.empty() ? std::vector<std::string>()
                                         : exception_frames_;
  if (log_.rank < 0 && !log_.exception.empty()) log_.rank = exception_rank_;
  return log_;
}

JobLog read_log(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path.c_str(), "re"), gzclose);
  if (!file) throw Error("cannot read " + path + ": " + strerror(errno));
  LogReader reader;
  std::string piece(1 << 16, '\0');
  for (bool is_first = true;; is_first = false) {
    const int count = gzread(file.get(), piece.data(), static_cast<unsigned>(piece.size()));
    if (is_interrupted()) throw Error("interrupted");
    int error = 0;
    if (count < 0) throw Error("cannot read the log: " + std::string(gzerror(file.get(), &error)));
    if (count == 0) return reader.finish();
    const Text bytes(piece.data(), count);
    if (is_first && begins(bytes, "\177ELF"))
      throw Error(path + " is no log; if it is a core file, use --core");
    if (is_first && begins_with_any(bytes, {"\xFF\xFE", "\xFE\xFF"}))
      throw Error(path + " is in UTF-16; save it as UTF-8");
    reader.take(bytes);
  }
}

}  // namespace numport
