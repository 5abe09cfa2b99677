#pragma once

#include "core/model/symbol_map.hpp"

namespace stepdown {

struct Namespace {
  Symbol name;
  Labels labels;
  Labels annotations;  // the short ones
  bool operator==(const Namespace&) const = default;
};

}  // namespace stepdown
