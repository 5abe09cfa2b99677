#pragma once

// The parts that /status and the overview share. Only for this folder's .cpp files.

#include <nlohmann/json.hpp>

#include "core/loop/pass.hpp"

namespace stepdown {

using ReportValue = nlohmann::ordered_json;

// In ASCII, because JSON lets through U+0080 to U+009F, which terminals obey.
[[nodiscard]] inline std::string dump(const ReportValue& value) {
  return value.dump(-1, ' ', true, ReportValue::error_handler_t::replace);
}

template <class Range, class Convert>
[[nodiscard]] ReportValue array_of(const Range& range, Convert convert) {
  ReportValue list = ReportValue::array();
  for (const auto& element : range) list.push_back(std::invoke(convert, element));
  return list;
}

[[nodiscard]] ReportValue group_json(const GroupState& group);
[[nodiscard]] ReportValue headroom_json(const Headroom& headroom);
[[nodiscard]] ReportValue wait_json(const Wait& wait);

}  // namespace stepdown
