#include "probe/core/mailbox.h"

#include <stdexcept>

#include "protocol/text.h"

namespace numport {

void Mailbox::deliver(const std::function<std::vector<Failure>()>& work) {
  std::string lines;
  try {
    for (const Failure& failure : work()) {
      Event event(EventType::failure);
      event.failure = failure;
      lines += encode(event);
    }
  } catch (const std::exception& error) {
    Event event(EventType::error);
    event.text = error.what();
    lines = encode(event);
  }
  events_.set(lines);
}

std::vector<Failure> Mailbox::collect() const {
  std::vector<Failure> failures;
  for (const std::string& line : split(events_.get(), '\n')) {
    const Event event = decode_event(line);
    if (event.type == EventType::error) throw std::runtime_error(event.text);
    failures.push_back(event.failure);
  }
  return failures;
}

}  // namespace numport
