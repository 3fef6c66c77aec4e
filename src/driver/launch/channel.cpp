#include "driver/launch/channel.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "driver/support/error.h"
#include "driver/support/files.h"

namespace numport {

ProbeChannel::ProbeChannel(const std::string& folder, const Request& request)
    : count_(static_cast<size_t>(std::max(1, request.job.ranks))) {
  write_scratch_file(folder + kRequestFile, encode(request));
  try {
    records_ = map_records(folder, count_, true);
  } catch (const std::system_error& error) {
    throw Error(std::string("cannot write ") + error.what());
  }
  events_ = open((folder + kEventsFile).c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
  if (events_ >= 0) return;
  const std::string reason = strerror(errno);
  unmap_records(records_, count_);
  throw Error("cannot write " + folder + kEventsFile + ": " + reason);
}

ProbeChannel::~ProbeChannel() {
  close(events_);
  unmap_records(records_, count_);
}

std::vector<Event> ProbeChannel::new_events() {
  char buffer[1 << 16];
  for (ssize_t count = 0; (count = read(events_, buffer, sizeof buffer)) > 0;)
    unfinished_line_.append(buffer, count);
  std::vector<Event> events;
  events.reserve(std::count(unfinished_line_.begin(), unfinished_line_.end(), '\n'));
  size_t start = 0;
  for (size_t end = 0; (end = unfinished_line_.find('\n', start)) != std::string::npos; start = end + 1) {
    try {
      events.push_back(decode_event(unfinished_line_.substr(start, end - start)));
    } catch (const std::exception&) {
      events.emplace_back(EventType::error).text =
          "the probe's results are garbled; the library may have overwritten its memory";
    }
  }
  unfinished_line_.erase(0, start);
  return events;
}

}  // namespace numport
