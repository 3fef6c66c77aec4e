// How a node's answer travels through a launcher's output, among whatever else is printed there.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace numport {

// The sender's end, on standard output. It sends heartbeats as long as the work makes progress.
class Relay {
 public:
  // With `may_stall`, it goes on saying that the node is alive however long a step takes.
  explicit Relay(std::string node, bool may_stall = false);
  ~Relay();
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  void note_progress();
  // Line breaks in `text` become spaces. mpirun may interleave the ranks' lines, so ranks send several
  // copies.
  void answer(std::string text, int copies = 1) const;

 private:
  bool send(size_t index, size_t count, const std::string& text) const;

  const std::string node_;
  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;
  std::chrono::steady_clock::time_point progress_ = std::chrono::steady_clock::now();
  std::thread pulse_;
};

struct Relayed {
  std::set<std::string> heard;                 // the nodes from which any line has arrived
  std::map<std::string, std::string> answers;  // by node; each is returned once, when it is complete
};

// The receiver's end. It takes the output as it comes, in parts of any length.
class RelayReader {
 public:
  Relayed take(const std::string& part);
  bool has_part_of_answer(const std::string& node) const { return pieces_.count(node) > 0; }

 private:
  std::string unended_;  // the incomplete last line
  std::map<std::string, std::map<size_t, std::string>> pieces_;
  std::set<std::string> answered_;
};

std::string relay_line(const std::string& node, size_t index, size_t count, const std::string& text);

}  // namespace numport
