#include "driver/cluster/relay.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "protocol/text.h"

namespace numport {
namespace {

// A line is "@numport NODE TYPE TEXT". Launchers keep a line whole only if it is short.
constexpr const char* kMark = "@numport ";
constexpr size_t kBytesPerLine = 700;
enum Type : char { kAlive = 'a', kPiece = 'p', kEnd = 'e' };

constexpr std::chrono::milliseconds kPulse(500);
// Probes have watchdogs of their own, so this long a silence means that the driver itself is stuck.
constexpr std::chrono::minutes kLongestStall(15);

}  // namespace

Relay::Relay(std::string node) : node_(std::move(node)) {
  send(kAlive, "");
  pulse_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!ending_.wait_for(lock, kPulse, [this] { return ended_; })) {
      // Nobody is left to read the answer.
      if (std::chrono::steady_clock::now() - progress_ < kLongestStall && !send(kAlive, ""))
        kill(getpid(), SIGTERM);
    }
  });
}

Relay::~Relay() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_one();
  pulse_.join();
}

void Relay::note_progress() {
  const std::lock_guard lock(mutex_);
  progress_ = std::chrono::steady_clock::now();
}

bool Relay::send(char type, const std::string& text) const {
  const std::string line = kMark + node_ + " " + type + " " + text + "\n";
  return TEMP_FAILURE_RETRY(write(STDOUT_FILENO, line.data(), line.size())) ==
         static_cast<ssize_t>(line.size());
}

void Relay::answer(std::string text) const {
  std::replace(text.begin(), text.end(), '\n', ' ');
  for (size_t at = 0; at < text.size(); at += kBytesPerLine) send(kPiece, text.substr(at, kBytesPerLine));
  send(kEnd, "");
}

Relayed read_relayed(const std::string& output) {
  Relayed relayed;
  std::map<std::string, std::string> begun;
  for (std::string line : split(output, '\n')) {
    const size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    // Open MPI gives its ranks a terminal.
    if (line.back() == '\r') line.pop_back();
    const size_t name = mark + std::string(kMark).size();
    const size_t gap = line.find(' ', name);
    if (gap == std::string::npos || gap + 3 > line.size()) continue;
    relayed.has_started = true;
    const std::string node = line.substr(name, gap - name);
    if (line[gap + 1] == kPiece) begun[node].append(line, gap + 3);
    if (line[gap + 1] == kEnd) relayed.answers[node] = std::move(begun[node]);
  }
  return relayed;
}

}  // namespace numport
