#include "probe/core/channel.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace numport {
namespace {

Record unread_record;
Record* current_record = &unread_record;
std::string events_path;

}  // namespace

Request open_channel(const std::string& folder) {
  current_record = map_record(folder, false);
  current_record->started = 1;
  events_path = folder + kEventsFile;
  std::ifstream file(folder + kRequestFile);
  std::string line;
  std::getline(file, line);
  return decode_request(line);
}

Record& record() { return *current_record; }

// Opens the file each time, because a library may close descriptors that it does not own.
void send(const Event& event) {
  const std::string line = encode(event);
  const int file = open(events_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const bool sent = file >= 0 && write(file, line.data(), line.size()) == static_cast<ssize_t>(line.size());
  const int error = errno;
  if (file >= 0) close(file);
  if (!sent) throw std::system_error(error, std::generic_category(), events_path);
  beat();
}

void begin_step(const std::string& name) {
  record().step.set(name);
  beat();
}

}  // namespace numport
