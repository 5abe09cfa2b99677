#include "core/model/error.hpp"

namespace stepdown {

std::string Error::with_nuls_spelt_out(std::string_view message) {
  std::string spelt;
  for (const char letter : message) letter == '\0' ? spelt += "\\x00" : spelt += letter;
  return spelt;
}

}  // namespace stepdown
