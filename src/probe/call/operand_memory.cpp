#include "probe/call/operand_memory.h"

#include <cmath>
#include <cstring>
#include <type_traits>

#include "probe/core/same_bytes.h"

namespace numport {
namespace call {
namespace {

void add_sparse_windows(const Operand& shape, std::vector<Placement::Window>& windows) {
  const int64_t margin = kMarginBytes / shape.format.bytes;
  const bool vector = shape.storage == Storage::vector;
  for (int64_t piece = 0; piece < (vector ? shape.length : shape.lines); ++piece) {
    const int64_t first = piece * std::abs(shape.stride) * shape.parts;
    windows.push_back({first - margin, first + (vector ? 1 : shape.least_stride()) * shape.parts + margin});
  }
}

// A table of the encodings of small integers, which nearly all data consists of.
template <typename Bits>
struct SmallIntegers {
  static constexpr int64_t kLargest = 8;

  explicit SmallIntegers(const Format& format) {
    for (int64_t value = -kLargest; value <= kLargest; ++value)
      bits[value + kLargest] = static_cast<Bits>(format.encode(value, 0));
  }

  Bits bits[2 * kLargest + 1];
};

template <typename Bits, typename Encode>
void store_with(const Operand& shape, const int64_t* numbers, char* base, Encode encode) {
  const int parts = shape.parts;
  const int64_t step = shape.step() * parts;
  for (int64_t line = 0; line < shape.lines; ++line) {
    const int64_t first = shape.first(line);
    const int64_t count = (shape.end(line) - first) * parts;
    Bits* out = reinterpret_cast<Bits*>(base) + offset_of(shape, first, line);
    const int64_t* in = numbers + (line * shape.length + first) * parts;
    if (step == parts) {
      for (int64_t i = 0; i < count; ++i) out[i] = encode(in[i]);
      continue;
    }
    for (int64_t i = 0; i < count; i += parts, out += step) {
      out[0] = encode(in[i]);
      out[parts - 1] = encode(in[i + parts - 1]);
    }
  }
}

template <typename Bits>
void store_as(const Operand& shape, const int64_t* numbers, char* base) {
  constexpr Format format = sizeof(Bits) == 8 ? kDouble : sizeof(Bits) == 4 ? kSingle : kBfloat16;
  const int scale = shape.scale;
  // No result is subnormal at these scales, so the floating-point mode does not matter.
  if (kHardwareConverts && scale <= 0 && scale > -64 && format.bytes > 2) {
    using Real = typename std::conditional<sizeof(Bits) == 8, double, float>::type;
    const Real unit = std::ldexp(Real{1}, scale);
    return store_with<Real>(shape, numbers, base,
                            [=](int64_t value) { return static_cast<Real>(value) * unit; });
  }
  static const SmallIntegers<Bits> small(format);
  const uint64_t in_table = scale == 0 ? sizeof small.bits / sizeof(Bits) : 0;
  store_with<Bits>(shape, numbers, base, [=](int64_t value) {
    const auto index = static_cast<uint64_t>(value + SmallIntegers<Bits>::kLargest);
    return index < in_table ? small.bits[index] : static_cast<Bits>(format.encode(value, scale));
  });
}

template <typename Real>
void store_dense_as(const Operand& shape, const matrix& values, char* base) {
  const int64_t step = shape.step() * shape.parts;
  for (int64_t line = 0; line < shape.lines; ++line) {
    Real* const out = reinterpret_cast<Real*>(base) + offset_of(shape, 0, line);
    for (int64_t position = shape.first(line), end = shape.end(line); position < end; ++position) {
      const dcomplex value = shape.row_major ? AT(values, line, position) : AT(values, position, line);
      out[position * step] = static_cast<Real>(re(value));
      if (shape.parts == 2) out[position * step + 1] = static_cast<Real>(im(value));
    }
  }
}

template <typename Bits>
void take_as(const Operand& shape, char* base, uint64_t poison, uint64_t* got) {
  const int parts = shape.parts;
  const int64_t step = shape.step() * parts;
  for (int64_t line = 0; line < shape.lines; ++line) {
    Bits* in = reinterpret_cast<Bits*>(base) + offset_of(shape, 0, line);
    uint64_t* out = got + line * shape.length * parts;
    const int64_t first = shape.first(line);
    const int64_t end = shape.end(line);
    if (step == parts && first < end) {
      std::copy(in + first * parts, in + end * parts, out + first * parts);
      std::fill(in + first * parts, in + end * parts, static_cast<Bits>(poison));
      continue;
    }
    for (int64_t position = first; position < end; ++position) {
      out[position * parts] = in[position * step];
      if (parts == 2) out[position * 2 + 1] = in[position * step + 1];
    }
    for (int64_t position = first; position < end; ++position) {
      in[position * step] = in[position * step + parts - 1] = static_cast<Bits>(poison);
    }
  }
}

template <typename Bits>
void fill_as(char* first, char* end, uint64_t bits) {
  std::fill(reinterpret_cast<Bits*>(first), reinterpret_cast<Bits*>(end), static_cast<Bits>(bits));
}

using Filler = void (*)(char* first, char* end, uint64_t bits);

Filler filler_for(int bytes) {
  return bytes == 8 ? fill_as<uint64_t> : bytes == 4 ? fill_as<uint32_t> : fill_as<uint16_t>;
}

}  // namespace

void Placement::plan(const Problem& problem, int operand, int64_t slack) {
  const Operand& shape = problem.operand(operand);
  const Operand* overlay = nullptr;
  for (const Operand& other : problem.model().operands) {
    if (other.overlays == operand) overlay = &other;
  }
  shared = overlay != nullptr;
  sparse = shape.is_sparse() || (shared && overlay->is_sparse());
  extent = shape.parts *
           (shared ? std::max(shape.lines * shape.stride, overlay->lines * overlay->stride) : shape.extent());
  poison =
      problem.data() == Data::unread && !shape.is_integer ? shape.format.nan() : shape.from_double(POISON);

  const Case& call = problem.call();
  const int64_t shift = (call[kShift] >> (4 * (operand % 3)) & 15) * shape.format.bytes;
  lead_bytes = call.place() == Place::at_start ? slack : kMarginBytes + shift;
  trail_bytes = call.place() == Place::at_end ? slack : kMarginBytes;
  windows.clear();
  const int to_numbers = bits_to_count(shape.format.bytes);
  if (!sparse) return windows.push_back({-(lead_bytes >> to_numbers), extent + (trail_bytes >> to_numbers)});
  add_sparse_windows(shape, windows);
  if (overlay != nullptr) add_sparse_windows(*overlay, windows);
}

uint64_t initial_bits(const Problem& problem, int operand, int64_t position, int64_t line, int part,
                      uint64_t poison) {
  const Operand& shape = problem.operand(operand);
  if (problem.model().has_oracle()) {
    if (shape.use == Use::out || (position == line && shape.unit_diagonal)) return poison;
    const matrix& values = problem.dense(operand);
    const dcomplex value = shape.row_major ? AT(values, line, position) : AT(values, position, line);
    return shape.from_double(part == 0 ? re(value) : im(value));
  }
  const Special& special = problem.special();
  if (special.operand == operand && special.line == line && special.part == part) {
    if (position == special.position) return problem.special_bits(shape.format);
    if (position == special.second_position) return problem.second_special_bits(shape.format);
  }
  if (problem.is_unset(operand)) return shape.format.nan();
  // The standard says that the imaginary parts of a Hermitian diagonal need not be set.
  const bool unset_part = part == 1 && shape.mirror == Mirror::hermitian && problem.data() == Data::unread;
  if (position == line && (shape.unit_diagonal || unset_part)) return poison;
  return shape.encode(problem.numbers(operand)[(line * shape.length + position) * shape.parts + part]);
}

void OperandMemory::fill(const Problem& problem, int operand, int64_t slack) {
  const Operand& shape = problem.operand(operand);
  placement_.plan(problem, operand, slack);
  name_ = shape.name;
  number_bytes_ = shape.format.bytes;
  writable_ = shape.is_output() || placement_.shared || placement_.sparse;

  const int64_t bytes = placement_.extent * number_bytes_;
  arena_.reserve(static_cast<size_t>(placement_.lead_bytes + bytes + placement_.trail_bytes),
                 placement_.sparse);
  const bool at_end = problem.call().place() == Place::at_end;
  base_ = at_end ? arena_.end() - placement_.trail_bytes - bytes : arena_.begin() + placement_.lead_bytes;
  const bool has_gaps = shape.use == Use::out || placement_.sparse || shape.stride == 0 ||
                        placement_.extent != shape.stored_count() * shape.parts;
  for (const Placement::Window& window : placement_.windows) {
    if (placement_.sparse)
      arena_.open(address(window.first), static_cast<size_t>((window.end - window.first) * number_bytes_));
    const Filler poison = filler_for(number_bytes_);
    poison(address(window.first), address(has_gaps ? window.end : 0), placement_.poison);
    if (!has_gaps) poison(address(placement_.extent), address(window.end), placement_.poison);
  }
  store_values(problem, operand);
}

void OperandMemory::store_values(const Problem& problem, int operand) {
  const Operand& shape = problem.operand(operand);
  const auto store = number_bytes_ == 8   ? store_as<uint64_t>
                     : number_bytes_ == 4 ? store_as<uint32_t>
                                          : store_as<uint16_t>;
  const auto store_one = [&](int64_t position, int64_t line) {
    for (int part = 0; part < shape.parts; ++part) {
      put(offset_of(shape, position, line) + part,
          initial_bits(problem, operand, position, line, part, placement_.poison));
    }
  };
  if (shape.use == Use::out) return;
  if (shape.is_integer || shape.format.is_half()) return shape.for_each_element(store_one);
  if (problem.is_unset(operand)) {
    shape.for_each_element([&](int64_t position, int64_t line) {
      char* element = address(offset_of(shape, position, line));
      filler_for(number_bytes_)(element, element + shape.element_bytes(), shape.format.nan());
    });
    return;
  }
  if (problem.model().has_oracle()) {
    (number_bytes_ == 8 ? store_dense_as<double> : store_dense_as<float>)(shape, problem.dense(operand),
                                                                          base_);
  } else {
    store(shape, problem.numbers(operand), base_);
  }
  if (shape.unit_diagonal || shape.mirror == Mirror::hermitian) {
    for (int64_t line = 0; line < shape.lines; ++line) store_one(line, line);
  }
  const Special& special = problem.special();
  if (special.operand != operand) return;
  store_one(special.position, special.line);
  if (special.second_position >= 0) store_one(special.second_position, special.line);
}

void OperandMemory::put(int64_t offset, uint64_t bits) {
  filler_for(number_bytes_)(address(offset), address(offset + 1), bits);
}

void OperandMemory::set_first(int part, uint64_t bits) { put(part, bits); }

char* OperandMemory::arm() {
  return arena_.arm(name_, base_, static_cast<size_t>(placement_.extent * number_bytes_), !writable_);
}

void OperandMemory::take(const Operand& shape, ScratchArray<uint64_t>& got) {
  got.reserve(static_cast<size_t>(shape.lines * shape.length * shape.parts));
  const auto take_numbers = number_bytes_ == 8   ? take_as<uint64_t>
                            : number_bytes_ == 4 ? take_as<uint32_t>
                                                 : take_as<uint16_t>;
  take_numbers(shape, base_, placement_.poison, got.data());
  if (!placement_.shared || placement_.sparse) return;
  filler_for(number_bytes_)(base_, address(placement_.extent), placement_.poison);
}

bool OperandMemory::find_stray_write(int64_t& offset) const {
  if (placement_.shared && placement_.sparse) return false;
  for (const Placement::Window& window : placement_.windows) {
    if (window.end == window.first) continue;
    // The window is all poison if its first number is, and it equals itself shifted by one number.
    const auto rest = static_cast<size_t>((window.end - window.first - 1) * number_bytes_);
    const auto is_poison = [&](int64_t at) {
      return memcmp(address(at), &placement_.poison, number_bytes_) == 0;
    };
    if (is_poison(window.first) && same_bytes(address(window.first), address(window.first + 1), rest))
      continue;
    // Report the write that is furthest from the operand.
    for (offset = window.end - 1; is_poison(offset);) --offset;
    if (offset >= placement_.extent) return true;
    for (offset = window.first; is_poison(offset);) ++offset;
    return true;
  }
  return false;
}

bool OperandMemory::holds_initial_values(const Problem& problem, int operand) const {
  if (!fresh_) fresh_.reset(new OperandMemory);
  fresh_->fill(problem, operand, 0);
  return fresh_->placement_.extent == placement_.extent &&
         memcmp(fresh_->base_, base_, static_cast<size_t>(placement_.extent * number_bytes_)) == 0;
}

void OperandMemory::save(std::vector<char>& image) const {
  image.assign(address(placement_.windows[0].first), address(placement_.windows[0].end));
}

void OperandMemory::restore(const std::vector<char>& image) {
  std::copy(image.begin(), image.end(), address(placement_.windows[0].first));
}

bool OperandMemory::matches(const std::vector<char>& image) const {
  return !image.empty() && same_bytes(image.data(), address(placement_.windows[0].first), image.size());
}

}  // namespace call
}  // namespace numport
