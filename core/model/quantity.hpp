#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace stepdown {

using Int128 = __int128;

// A Kubernetes quantity, held exactly in billionths. Parsing and multiplying cap it at 2^63-1 units, the bound
// that the API documents. That leaves ten decimal digits spare, so no sum over a cluster can overflow.
class Quantity {
 public:
  constexpr Quantity() = default;

  [[nodiscard]] static std::optional<Quantity> parse(std::string_view text);
  [[nodiscard]] static constexpr Quantity units(std::int64_t count) { return Quantity{count * kUnit}; }
  [[nodiscard]] static constexpr Quantity millis(std::int64_t count) { return Quantity{count * kMilli}; }
  [[nodiscard]] static constexpr Quantity nanos(Int128 count) { return Quantity{count}; }

  // These two round away from zero and saturate, like Value and MilliValue in Go.
  [[nodiscard]] std::int64_t to_units() const;
  [[nodiscard]] std::int64_t to_millis() const;
  [[nodiscard]] constexpr Int128 to_nanos() const { return nanos_; }
  // Inexact: for metrics, scores and display, never for deciding whether something fits.
  [[nodiscard]] double to_double() const { return static_cast<double>(nanos_) / 1e9; }

  // Kubernetes' canonical forms: "1500m" and "1536Mi". The binary one is decimal where no binary suffix is exact.
  [[nodiscard]] std::string decimal() const;
  [[nodiscard]] std::string binary() const;

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.nanos_ + b.nanos_}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.nanos_ - b.nanos_}; }
  friend Quantity operator*(Quantity quantity, std::int64_t factor);

  constexpr auto operator<=>(const Quantity&) const = default;
  [[nodiscard]] constexpr bool is_zero() const { return nanos_ == 0; }

 private:
  static constexpr Int128 kMilli = 1'000'000;
  static constexpr Int128 kUnit = 1'000'000'000;
  static constexpr Int128 kLargest = INT64_MAX * kUnit;

  constexpr explicit Quantity(Int128 count) : nanos_(count) {}

  using Nanos [[gnu::aligned(8)]] = Int128;  // its own alignment of 16 would pad every pod's spec
  Nanos nanos_ = 0;
};

// part / whole, or 0 if there is no whole.
[[nodiscard]] double ratio(Quantity part, Quantity whole);

}  // namespace stepdown

template <>
struct std::hash<stepdown::Quantity> {
  std::size_t operator()(stepdown::Quantity quantity) const noexcept {
    return static_cast<std::size_t>(quantity.to_nanos() ^ (quantity.to_nanos() >> 64));
  }
};
