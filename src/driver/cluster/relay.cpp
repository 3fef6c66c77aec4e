#include "driver/cluster/relay.h"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "protocol/text.h"

namespace numport {
namespace {

// A line is "@numport NODE INDEX/COUNT BYTES HASH TEXT". A heartbeat has 0/0.
constexpr const char* kMark = "@numport ";
// srun keeps a line whole only if it is short.
constexpr size_t kBytesPerLine = 640;

constexpr std::chrono::milliseconds kPulse(500);
// Probes have watchdogs of their own, so this long a silence means that the driver itself is stuck.
constexpr std::chrono::minutes kLongestStall(15);

// std::hash will do, since both ends are the same program.
size_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }

}  // namespace

std::string relay_line(const std::string& node, size_t index, size_t count, const std::string& text) {
  return kMark + node + fmt::format(" {}/{} {} {:x} ", index, count, text.size(), hash_of(text)) + text +
         "\n";
}

Relay::Relay(std::string node, bool may_stall) : node_(std::move(node)) {
  send(0, 0, "");
  pulse_ = std::thread([this, may_stall] {
    std::unique_lock lock(mutex_);
    while (!ending_.wait_for(lock, kPulse, [this] { return ended_; })) {
      // If the write fails, the launcher has gone and nobody will read the answer.
      if ((may_stall || std::chrono::steady_clock::now() - progress_ < kLongestStall) && !send(0, 0, ""))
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

bool Relay::send(size_t index, size_t count, const std::string& text) const {
  const std::string line = relay_line(node_, index, count, text);
  return TEMP_FAILURE_RETRY(write(STDOUT_FILENO, line.data(), line.size())) ==
         static_cast<ssize_t>(line.size());
}

void Relay::answer(std::string text, int copies) const {
  std::replace(text.begin(), text.end(), '\n', ' ');
  const size_t count = text.size() / kBytesPerLine + 1;
  for (int copy = 0; copy < copies; ++copy) {
    if (copy > 0) usleep(hash_of(node_ + std::to_string(copy)) % 20000);
    for (size_t index = 0; index < count; ++index)
      send(index, count, text.substr(index * kBytesPerLine, kBytesPerLine));
  }
}

Relayed RelayReader::take(const std::string& part) {
  unended_ += part;
  const std::string output = unended_.substr(0, unended_.rfind('\n') + 1);
  unended_.erase(0, output.size());
  // Relay lines are short, so the start of a long line is other output and can be dropped.
  if (unended_.size() > 2 * kBytesPerLine) unended_.erase(0, unended_.size() - 2 * kBytesPerLine);
  Relayed relayed;
  for (size_t at = 0; (at = output.find(kMark, at)) != std::string::npos; ++at) {
    const std::string line = output.substr(at, 2 * kBytesPerLine);
    char node[256];
    size_t index = 0;
    size_t count = 0;
    size_t bytes = 0;
    size_t hash = 0;
    int header = 0;
    if (sscanf(line.c_str(), "%*s %255s %zu/%zu %zu %zx%n", node, &index, &count, &bytes, &hash, &header) !=
        5)
      continue;
    relayed.heard.insert(node);
    const std::string text = line.substr(std::min<size_t>(header + 1, line.size()), bytes);
    if (index >= count || hash_of(text) != hash || answered_.count(node) > 0) continue;
    std::map<size_t, std::string>& own = pieces_[node];
    own.emplace(index, text);
    if (own.size() != count) continue;
    for (const auto& piece : own) relayed.answers[node] += piece.second;
    answered_.insert(node);
    pieces_.erase(node);
  }
  return relayed;
}

}  // namespace numport
