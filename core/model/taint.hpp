#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/symbol.hpp"

namespace stepdown {

enum class Effect : std::uint8_t { NoSchedule, PreferNoSchedule, NoExecute };

[[nodiscard]] std::optional<Effect> parse_effect(std::string_view name);
[[nodiscard]] std::string_view name_of(Effect effect);

struct Taint {
  Symbol key;
  Symbol value;
  Effect effect = Effect::NoSchedule;

  // As kubectl writes it: "key=value:NoSchedule", the value optional. Throws Error.
  [[nodiscard]] static Taint parse(std::string_view text);
  [[nodiscard]] std::string str() const;
  auto operator<=>(const Taint&) const = default;
};

struct Toleration {
  // How the taint's value must compare with ours. Less and Greater hold only between integers.
  enum class Comparison : std::uint8_t { Equal, Less, Greater };

  Symbol key;                    // empty: any
  std::optional<Symbol> value;   // absent: any
  std::optional<Effect> effect;  // absent: any
  Comparison comparison = Comparison::Equal;

  [[nodiscard]] bool tolerates(const Taint& taint) const;
  auto operator<=>(const Toleration&) const = default;
};

}  // namespace stepdown
