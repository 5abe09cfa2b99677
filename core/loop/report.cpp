#include "core/loop/report.hpp"

namespace stepdown {

Report::Report(Snapshot seen, Memory& memory, const Policy& policy, Time now)
    : snapshot(std::move(seen)), plan(plan_pass(snapshot, memory, policy, now)), ended(memory.down.ended) {
  for (const auto& [subject, removal] : memory.down.removals) under_way.push_back(removal);
}

}  // namespace stepdown
