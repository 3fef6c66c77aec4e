// Room for an array that is written anew for each case. Unlike a vector it neither clears nor copies when it
// grows, since touching pages for the first time is much of what a large case costs.
#pragma once

#include <cstddef>

namespace numport {

class ScratchBytes {
 public:
  ScratchBytes() = default;
  ~ScratchBytes() { release(); }
  ScratchBytes(const ScratchBytes&) = delete;
  ScratchBytes& operator=(const ScratchBytes&) = delete;

  // What it held is lost if it has to grow.
  void reserve(size_t bytes) {
    if (bytes > capacity_ || data_ == nullptr) grow(bytes);
  }
  void* data() const { return data_; }

 private:
  void grow(size_t bytes);
  void release();

  void* data_ = nullptr;
  size_t capacity_ = 0;
};

template <typename Number>
class ScratchArray {
 public:
  Number* reserve(size_t count) {
    bytes_.reserve(count * sizeof(Number));
    return data();
  }
  Number* data() const { return static_cast<Number*>(bytes_.data()); }
  Number& operator[](ptrdiff_t index) const { return data()[index]; }

 private:
  ScratchBytes bytes_;
};

}  // namespace numport
