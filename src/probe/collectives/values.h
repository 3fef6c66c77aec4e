// The data of each class of element, and its arithmetic. Saved replay ids depend on this data.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <type_traits>

#include "probe/collectives/element.h"
#include "probe/core/random.h"
#include "protocol/text.h"

namespace numport {
namespace collectives {

// One or two ranks hold the large factor or term at an index.
inline bool is_chosen(const ValueWanted& wanted, int which = 0) {
  return static_cast<int>((wanted.shared >> (16 * which) & 0xFFFF) % wanted.ranks) == wanted.rank;
}

inline int64_t signed_below(uint64_t limit, uint64_t bits) {
  return static_cast<int64_t>((bits >> 1) % (std::min(limit, ~uint64_t{0} >> 1) + 1)) *
         ((bits & 1) != 0 ? -1 : 1);
}

template <typename T, bool = std::is_integral<T>::value>
struct Values {
  using Limits = std::numeric_limits<T>;

  static T make(const ValueWanted& wanted) {
    const uint64_t own = wanted.own;
    const auto most = static_cast<uint64_t>(Limits::max());
    const bool wraps = wanted.extreme && !Limits::is_signed;
    const int64_t sign = Limits::is_signed && (own >> 40 & 1) != 0 ? -1 : 1;
    switch (wanted.op) {
      case Op::sum:
      case Op::user_sum:
        if (wraps) return static_cast<T>(own);
        if (!wanted.extreme) return up_to(most / wanted.ranks, own);
        return is_chosen(wanted) ? static_cast<T>(sign * static_cast<int64_t>(most - wanted.ranks))
                                 : up_to(1, own);
      case Op::prod:
        if (wraps) return static_cast<T>(own | 1);
        if (is_chosen(wanted))
          return wanted.extreme ? static_cast<T>(sign * static_cast<int64_t>(most / 3))
                                : up_to(most / 8, own);
        return static_cast<T>(sign * (is_chosen(wanted, 1) ? 3 : 1));
      case Op::max:
      case Op::min: {
        const uint64_t edges[] = {0, 1, most, most - 1, ~most, ~0ULL, most / 2, most / 2 + 1, own, own};
        return wanted.extreme ? static_cast<T>(edges[scramble(own) % 10]) : up_to(most / 2, own);
      }
      case Op::land:
      case Op::lor:
      case Op::lxor: {
        const bool truths[] = {true, false, is_chosen(wanted), !is_chosen(wanted), (own & 1) != 0};
        const uint64_t bit = wanted.extreme ? (own >> 8) % (8 * sizeof(T)) : 0;
        return static_cast<T>(truths[(wanted.shared >> 32) % 5] ? 1ULL << bit : 0);
      }
      case Op::band: return static_cast<T>(is_chosen(wanted) ? own : own | scramble(own) | wanted.shared);
      case Op::bor: return static_cast<T>(is_chosen(wanted) ? own : own & scramble(own) & wanted.shared);
      case Op::compose: return static_cast<T>(own | 1ULL << 32);
      default: return static_cast<T>(own);
    }
  }

  static T combine(Op op, T left, T right) {
    const auto a = static_cast<uint64_t>(left);   // NOLINT(bugprone-signed-char-misuse): it is a number
    const auto b = static_cast<uint64_t>(right);  // NOLINT(bugprone-signed-char-misuse)
    switch (op) {
      case Op::max: return std::max(left, right);
      case Op::min: return std::min(left, right);
      case Op::prod: return static_cast<T>(a * b);
      case Op::land: return a != 0 && b != 0;
      case Op::lor: return a != 0 || b != 0;
      case Op::lxor: return (a != 0) != (b != 0);
      case Op::band: return static_cast<T>(a & b);
      case Op::bor: return static_cast<T>(a | b);
      case Op::bxor: return static_cast<T>(a ^ b);
      case Op::compose:
        return static_cast<T>((a >> 32) * (b >> 32) << 32 | static_cast<uint32_t>((a >> 32) * b + a));
      default: return static_cast<T>(a + b);
    }
  }

  static std::string literal(T value) {
    if (sizeof(T) < 8) return std::to_string(value);
    if (!Limits::is_signed) return std::to_string(value) + "U";
    return value == Limits::min() ? "INT64_MIN" : std::to_string(value);
  }

  static std::string c_type() {
    return printed("%sint%d_t", Limits::is_signed ? "" : "u", static_cast<int>(8 * sizeof(T)));
  }

 private:
  static T up_to(uint64_t limit, uint64_t bits) {
    return static_cast<T>(signed_below(limit, Limits::is_signed ? bits : bits << 1));
  }
};

template <typename T>
struct Values<T, false> {
  // The formats of long double differ, and all hold this much.
  using Limits = std::numeric_limits<typename std::conditional<sizeof(T) == 4, float, double>::type>;
  static constexpr int kDigits = sizeof(T) > 8 ? 62 : Limits::digits;

  static T make(const ValueWanted& wanted) {
    const uint64_t most = (1ULL << kDigits) - 1;
    const T sign = (wanted.own >> 63) != 0 ? -1 : 1;
    if (wanted.op == Op::max || wanted.op == Op::min) {
      const T edges[] = {Limits::max(),        Limits::min(), Limits::denorm_min(), Limits::infinity(), 1,
                         1 + Limits::epsilon()};
      if (wanted.extreme) return sign * edges[scramble(wanted.own) % 6];
    }
    const int scales[] = {0, Limits::max_exponent - kDigits - 4, Limits::min_exponent + 2 * kDigits};
    const int scale = wanted.extreme ? scales[(wanted.shared >> 32) % 3] : 0;
    if (wanted.op == Op::prod && !is_chosen(wanted)) return sign * (is_chosen(wanted, 1) ? 3 : 1);
    const uint64_t limit = wanted.op == Op::prod ? most / 3 : most / wanted.ranks;
    return std::ldexp(
        static_cast<T>(signed_below(wanted.extreme ? limit : std::min<uint64_t>(limit, 999), wanted.own)),
        scale);
  }

  static T combine(Op op, T a, T b) {
    return op == Op::max ? std::max(a, b) : op == Op::min ? std::min(a, b) : op == Op::prod ? a * b : a + b;
  }

  static std::string literal(T value) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
    if (sizeof(T) > 8 && std::fabs(value) > 1000) return printed("%LaL", static_cast<long double>(value));
    const bool whole = value == std::floor(value) && std::fabs(value) < 1e15;
    return whole ? printed("%.1f", static_cast<double>(value))
                 : printed(sizeof(T) > 8 ? "%LaL" : "%La", static_cast<long double>(value));
  }

  static std::string c_type() { return sizeof(T) == 4 ? "float" : sizeof(T) == 8 ? "double" : "long double"; }
};

template <typename T>
struct Values<std::complex<T>, false> {
  static std::complex<T> make(const ValueWanted& wanted) {
    static const std::complex<T> units[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    if (wanted.op == Op::prod && !is_chosen(wanted))
      return is_chosen(wanted, 1) ? std::complex<T>(1, 2) : units[wanted.own % 4];
    ValueWanted imaginary = wanted;
    imaginary.own = scramble(wanted.own);
    return std::complex<T>(Values<T>::make(wanted), Values<T>::make(imaginary));
  }

  static std::complex<T> combine(Op op, std::complex<T> a, std::complex<T> b) {
    return op == Op::prod ? a * b : a + b;
  }

  static std::string literal(std::complex<T> value) {
    return Values<T>::literal(value.real()) + " + " + Values<T>::literal(value.imag()) + " * I";
  }

  static std::string c_type() { return Values<T>::c_type() + " _Complex"; }
};

template <typename Value, typename Index>
struct Pair {
  Value value;
  Index index;

  bool operator==(const Pair& other) const { return value == other.value && index == other.index; }
};

template <typename Value, typename Index>
struct Values<Pair<Value, Index>, false> {
  using Both = Pair<Value, Index>;

  // Ties are common, and the lowest index is not the lowest rank's.
  static Both make(const ValueWanted& wanted) {
    ValueWanted value = wanted;
    value.op = Op::max;
    if (wanted.op != Op::copy) value.own = scramble(wanted.shared + wanted.own % 3);
    Both pair;
    memset(&pair, 0, sizeof pair);
    pair.value = Values<Value>::make(value);
    pair.index = static_cast<Index>((wanted.own >> 8) % 100000);
    return pair;
  }

  static Both combine(Op op, Both a, Both b) {
    if (a.value == b.value) return a.index < b.index ? a : b;
    return (a.value > b.value) == (op == Op::maxloc) ? a : b;
  }

  static std::string literal(Both pair) {
    return "{" + Values<Value>::literal(pair.value) + ", " + Values<Index>::literal(pair.index) + "}";
  }

  static std::string c_type() {
    return "struct { " + Values<Value>::c_type() + " value; " + Values<Index>::c_type() + " index; }";
  }
};

}  // namespace collectives
}  // namespace numport
