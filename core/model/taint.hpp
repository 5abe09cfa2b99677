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
  Symbol key;                    // empty: any
  std::optional<Symbol> value;   // absent: any
  std::optional<Effect> effect;  // absent: any

  [[nodiscard]] bool tolerates(const Taint& taint) const {
    return (key.empty() || key == taint.key) && (!value || *value == taint.value) &&
           (!effect || *effect == taint.effect);
  }
  auto operator<=>(const Toleration&) const = default;
};

}  // namespace stepdown
