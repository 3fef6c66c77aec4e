// Finds the failure in a job's output, in one pass and in memory that does not grow with its length.
#pragma once

#include <map>
#include <string_view>

#include "driver/triage/log/job_log.h"

namespace numport {

class LogReader {
 public:
  // The pieces may end anywhere.
  void take(std::string_view bytes);
  JobLog finish();

 private:
  using Text = std::string_view;

  // A line, without the labels and times that launchers put before it.
  struct Line {
    Text whole;
    Text body;
    std::string source;  // tells the lines of one process from those of others
    int rank = -1;
    Text host;
  };

  struct Traceback {
    std::vector<std::string> frames;  // as printed
    bool is_dump = false;             // faulthandler's, which has the innermost frame first
    bool is_chained = false;
  };

  static Line without_labels(Text whole);
  void end_line();
  bool take_native_frame(const Line& line);
  bool take_python(const Line& line);
  void take_exception(const Line& line, const Traceback& traceback);
  void take_signal(const Line& line);
  void take_message(const Line& line);
  void take_last_line(const Line& line);
  std::vector<ThreadStack> stacks_of_failure() const;

  std::string unended_;
  uint64_t number_ = 0;
  JobLog log_;

  uint64_t signal_line_ = 0;
  std::string signal_source_;
  int listed_rank_ = -1;  // a launcher names a rank on one line, and its signal on the next

  std::vector<ThreadStack> stacks_;
  uint64_t stack_line_ = 0;  // of the last frame
  std::string stack_source_;
  bool skips_stack_ = false;

  std::map<std::string, Traceback> tracebacks_;  // by source
  std::vector<std::string> dump_;
  std::vector<std::string> exception_frames_;
  uint64_t exception_line_ = 0;
  std::string exception_source_;
  int exception_rank_ = -1;
  bool exception_follows_ = false;

  std::map<const KnownMessage*, JobLog::Message> messages_;
  bool is_in_notice_ = false;
};

// Reads plain or gzipped text. "-" is standard input. Throws Error.
JobLog read_log(const std::string& path);

}  // namespace numport
