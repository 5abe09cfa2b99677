#include "cli/flags/replacement_flags.hpp"

#include "cli/flags/flag_types.hpp"

namespace stepdown {

void add_replacement_flags(Command& command, ReplacementPolicy& policy) {
  command.group = "Replacing nodes";
  add_amount(command, "max-node-age", policy.max_node_age, "Replace older nodes, once their builds have ended.")
      .default_text = "no limit";
  command.add("replace-drifted-nodes", policy.replace_drifted,
              "Replace the nodes that were not made from their group's present template.");
  command.add({"max-node-replacements", "N|P%", policy.limit.str(),
               "How many of a group's nodes are replaced at once. A percentage comes to at least 2.",
               [&policy](const std::string& text) { policy.limit = ReplacementLimit::parse(text); }});
  command.add({"no-replacements-during", "SCHEDULE", "",
               "Begin none for age or drift in these hours, such as \"Mon-Fri 08:00-18:00 Europe/Berlin\". Repeatable.",
               [&policy](const std::string& text) { policy.not_during.push_back(Schedule::parse(text)); }});
}

}  // namespace stepdown
