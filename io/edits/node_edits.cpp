#include "core/cluster/marks.hpp"
#include "core/model/holding.hpp"
#include "io/codec/decode.hpp"
#include "io/edits/edits.hpp"
#include "io/edits/merge_patch.hpp"

namespace stepdown {
namespace {

// Puts the taint where the one of its key was. Other taints keep the fields that our model does not have.
void replace_taint(JsonTree::array_t& taints, std::string_view key, const std::optional<Taint>& taint) {
  const auto has_key = [&](const JsonTree& each) { return each.value("key", "") == key; };
  const auto position = std::ranges::find_if(taints, has_key) - taints.begin();
  std::erase_if(taints, has_key);
  if (!taint) return;
  taints.insert(taints.begin() + position,
                JsonTree{{"key", key}, {"value", taint->value.str()}, {"effect", name_of(taint->effect)}});
}

// A merge patch, or null if the node is already as wanted.
JsonTree patch_for(const JsonTree& node, const NodeEdit& edit) {
  JsonTree patch;
  const JsonTree before = node.value("/spec/taints"_json_pointer, JsonTree::array());
  JsonTree taints = before;
  auto& list = taints.get_ref<JsonTree::array_t&>();
  for (const TaintChange& change : edit.taints) replace_taint(list, change.key.str(), change.taint());
  if (edit.closed) {
    const Taint closed{kClosedTaint, closed_taint_value(edit.node), Effect::NoSchedule};
    replace_taint(list, kClosedTaint, *edit.closed ? std::optional{closed} : std::nullopt);
  }
  if (taints != before) patch["spec"]["taints"] = std::move(taints);

  const JsonTree annotations = node.value("/metadata/annotations"_json_pointer, JsonTree::object());
  const JsonTree labels = node.value("/metadata/labels"_json_pointer, JsonTree::object());
  const auto set = [&](const char* field, const JsonTree& present, const Symbol& key,
                       const std::optional<Symbol>& text) {
    const JsonTree wanted = text ? JsonTree(text->str()) : JsonTree();
    if (present.value(key.str(), JsonTree()) != wanted) patch["metadata"][field][key.str()] = wanted;
  };
  const auto annotate = [&](const Symbol& key, const std::optional<Symbol>& text) {
    set("annotations", annotations, key, text);
  };
  for (const auto& [key, text] : edit.annotations) annotate(key, text);
  for (const auto& [key, text] : edit.labels) set("labels", labels, key, text);

  if (edit.cordon == Cordon::Set && !node.value("/spec/unschedulable"_json_pointer, false)) {
    patch["spec"]["unschedulable"] = true;
    annotate(kCordonedAnnotation, "true");
  } else if (edit.cordon == Cordon::LiftOurs && annotations.contains(kCordonedAnnotation.str())) {
    patch["spec"]["unschedulable"] = nullptr;
    annotate(kCordonedAnnotation, std::nullopt);
  }
  return patch;
}

}  // namespace

bool edit_node(const kube::Client& client, const NodeEdit& edit, const kube::Call& call) {
  const PatchTarget target{kube::resources::kNodes.path(edit.node.str()), "", edit.uid,
                           fmt::format("change the taints of {}", edit.node)};
  const auto make_patch = [&](const JsonTree& node) {
    const bool is_left_alone =
        edit.unless_deleting && is_being_deleted(decode_node_leniently(JsonParser{}.parse(node.dump())));
    return is_left_alone ? JsonTree{} : patch_for(node, edit);
  };
  return !read_and_patch(client, target, make_patch, call).is_null();
}

// The kubelet derives allocatable from capacity, but only at its next report.
void set_run_resources(const kube::Client& client, const SetRunResources& set, const kube::Call& call) {
  const auto amount = [&](std::int64_t unlimited) {
    return set.amount == RunResources::None ? JsonTree{} : JsonTree(std::to_string(unlimited));
  };
  const JsonTree amounts{{kRunMillicores.str(), amount(kUnlimitedRunMillicores)},
                         {kRunMemory.str(), amount(kUnlimitedRunMemory)}};
  const JsonTree patch{{"status", {{"capacity", amounts}, {"allocatable", amounts}}}};
  const kube::Reply reply =
      client.patch(kube::resources::kNodes.path(set.node.str(), "status"), kube::Patch::Merge, patch.dump(), call);
  if (reply.status != 404) reply.expect_ok(fmt::format("change {} on {}", kRunMillicores, set.node));
}

}  // namespace stepdown
