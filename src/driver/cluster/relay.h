// How a node's answer travels through a launcher's output, among whatever else is printed there.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace numport {

// The sender's end, on standard output. While it lives, and work goes on, it shows signs of life.
class Relay {
 public:
  explicit Relay(std::string node);
  ~Relay();
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  void note_progress();
  // Line breaks in it become spaces. mpirun may cut one rank's line with another's, so ranks send copies.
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
  bool has_started = false;
  std::map<std::string, std::string> answers;  // by node; only whole ones
};

std::string relay_line(const std::string& node, size_t index, size_t count, const std::string& text);
Relayed read_relayed(const std::string& output);

}  // namespace numport
