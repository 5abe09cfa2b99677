#include "controller/providers/cloud/group_templates.hpp"

#include "core/model/error.hpp"
#include "io/log/log.hpp"

namespace stepdown {

GroupTemplate GroupTemplates::get(const Symbol& group, const std::string& source, std::function<GroupTemplate()> make) {
  const auto now = Steady::now();
  const auto [place, added] = entries_.try_emplace(group);
  Entry& entry = place->second;
  collect(group, entry);
  const bool first = added || entry.source != source;
  if (!entry.making.valid() && (first || now >= entry.good_until)) {
    entry = {source, first ? GroupTemplate{} : entry.made, now, std::async(std::launch::async, std::move(make))};
    // One wait in vain is enough: the next group's would be too.
    if (first && now >= impatient_until_ && entry.making.wait_for(patience_) == std::future_status::timeout) {
      impatient_until_ = Steady::now() + 1min;
    }
    collect(group, entry);
  }
  GroupTemplate made = entry.source == source ? entry.made : GroupTemplate{};
  std::erase_if(entries_, [&](const auto& other) { return now > other.second.good_until + 1h; });  // deleted groups
  return made;
}

void GroupTemplates::collect(const Symbol& group, Entry& entry) {
  if (!entry.making.valid() || entry.making.wait_for(0s) == std::future_status::timeout) return;
  try {
    GroupTemplate made = entry.making.get();
    entry.good_until = Steady::now() + jittered(made.partial ? 1min : 5min);
    if (!made.partial || entry.made.partial || !entry.made.template_node) entry.made = std::move(made);
  } catch (const Error& error) {
    log::warn("cannot tell what a new node of {} would be: {}", group, error.what());
    entry.good_until = Steady::now() + 30s;
  }
}

}  // namespace stepdown
