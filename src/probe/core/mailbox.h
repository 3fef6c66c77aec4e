// Carries failures from one process to another, in memory that they share.
#pragma once

#include <functional>

#include "protocol/record.h"

namespace numport {

class Mailbox {
 public:
  // Stores what `work` returns, or the text of what it throws.
  void deliver(const std::function<std::vector<Failure>()>& work);
  // Throws std::runtime_error if the work threw.
  std::vector<Failure> collect() const;

 private:
  FixedText<60000> events_;
};

}  // namespace numport
