#include "core/model/quantity.hpp"

#include "tests/fuzz/target.hpp"

void stepdown::fuzz(std::string_view input) {
  const auto quantity = Quantity::parse(input);
  if (!quantity) return;
  insist(Quantity::parse(quantity->decimal()) == quantity && Quantity::parse(quantity->binary()) == quantity);
  insist((quantity->to_millis() == 0) == quantity->is_zero() && (quantity->to_units() == 0) == quantity->is_zero());
}
