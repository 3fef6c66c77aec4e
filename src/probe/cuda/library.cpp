#include "probe/cuda/library.h"

#include <dlfcn.h>

#include <mutex>

#include "probe/core/channel.h"
#include "probe/core/check.h"
#include "protocol/text.h"

namespace numport {
namespace cuda {
namespace {

constexpr int kOutOfMemory = 2;
constexpr int kDeviceUnavailable = 46;

Kind kind_of(int status) {
  const int uncorrectable_memory = 214;
  const int uncorrectable_link = 220;
  const bool of_versions = status == 209 || status == 222 || status == 803 || status == 804;
  if (of_versions) return Kind::runtime_conflict;
  return status >= 700 || status == uncorrectable_memory || status == uncorrectable_link ? Kind::device_fault
                                                                                         : Kind::api_error;
}

std::mutex starting_mutex;
int starting_threads = 0;

}  // namespace

Failure Fault::failure() const {
  return failure_of(kind, Severity::fail, "status:" + std::to_string(status), what());
}

void Library::load(const std::string& path, bool global) {
  if (is_loaded()) return;
  const Starting starting;
  handle_ = dlopen(path.c_str(), RTLD_LAZY | (global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
  is_driver_ = find("cuInit") != nullptr;
}

void* Library::find(const std::string& function) const { return dlsym(handle_, function.c_str()); }

int Library::try_call(const std::string& function, const std::vector<Word>& arguments) const {
  void* address = find(function);
  if (address == nullptr) throw std::runtime_error("the CUDA library does not export " + function);
  const auto status = static_cast<int>(call_function(address, arguments));
  beat();
  return status;
}

void Library::call(const std::string& function, const std::vector<Word>& arguments) const {
  const int status = try_call(function, arguments);
  if (status == 0) return;
  const std::string text = function.substr(0, function.find("_v2")) + " returns " + status_text(status);
  if (is_driver_ && (status == kOutOfMemory || status == kDeviceUnavailable))
    throw std::runtime_error("the device is in use: " + text);
  throw Fault(is_driver_ ? kind_of(status) : Kind::api_error, status, text);
}

Handle Library::make(const std::string& function, std::vector<Word> arguments) const {
  Handle made = 0;
  arguments.insert(arguments.begin(), &made);
  call(function, arguments);
  return made;
}

std::string Library::status_text(int status) const {
  const char* name = nullptr;
  if (is_driver_ && find("cuGetErrorName") != nullptr) try_call("cuGetErrorName", {status, &name});
  return name != nullptr ? printed("%s (%d)", name, status) : printed("status %d", status);
}

Starting::Starting() {
  const std::lock_guard<std::mutex> lock(starting_mutex);
  if (starting_threads++ == 0) begin_step(kLoadStep);
}

Starting::~Starting() {
  const std::lock_guard<std::mutex> lock(starting_mutex);
  if (--starting_threads == 0) begin_step("");
}

}  // namespace cuda
}  // namespace numport
