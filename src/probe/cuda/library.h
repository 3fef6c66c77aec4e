// One of CUDA's libraries. Each is opened at run time, and its functions return a status.
#pragma once

#include <stdexcept>
#include <string>

#include "probe/core/function_call.h"
#include "protocol/messages.h"

namespace numport {
namespace cuda {

using Handle = int64_t;

// Statuses of the driver.
constexpr int kNotInitialised = 3;
constexpr int kStubLibrary = 34;
constexpr int kNoDevice = 100;

// A correct call has failed.
struct Fault : std::runtime_error {
  Fault(Kind the_kind, int the_status, const std::string& text)
      : std::runtime_error(text), kind(the_kind), status(the_status) {}

  Failure failure() const;

  Kind kind;
  int status;
};

class Library {
 public:
  // Throws std::runtime_error.
  void load(const std::string& path, bool global = false);
  bool is_loaded() const { return handle_ != nullptr; }
  void* find(const std::string& function) const;

  int try_call(const std::string& function, const std::vector<Word>& arguments) const;
  // Throws Fault, or std::runtime_error if others have taken the device or its memory.
  void call(const std::string& function, const std::vector<Word>& arguments) const;
  // For a function whose first argument, which is left out here, takes a new handle or a number.
  Handle make(const std::string& function, std::vector<Word> arguments) const;

  // "CUDA_ERROR_NO_DEVICE (100)" from the driver, and "status 100" from the others.
  std::string status_text(int status) const;

 private:
  void* handle_ = nullptr;
  bool is_driver_ = false;
};

// Gives the time that loading gets, while it lives: for what starts a device or compiles for it.
class Starting {
 public:
  Starting();
  ~Starting();
  Starting(const Starting&) = delete;
  Starting& operator=(const Starting&) = delete;
};

}  // namespace cuda
}  // namespace numport
