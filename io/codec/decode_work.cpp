#include "core/engines/classify.hpp"
#include "io/codec/pod_spec.hpp"

namespace stepdown {
namespace {

PodMetadata::Lookup lookup_in(Json map) {
  return [map](std::string_view key) {
    const Json value = map[key];
    return value ? std::optional{value.text()} : std::nullopt;
  };
}

std::optional<std::string> find_env(Json containers, std::string_view name) {
  for (const Json& container : containers.items()) {
    for (const Json& variable : container["env"].items()) {
      if (variable["name"].text() == name) return variable["value"].text();
    }
  }
  return std::nullopt;
}

bool has_image(Json containers, std::string_view name) {
  return std::ranges::any_of(containers.items(), [&](Json container) {
    std::string_view image = container["image"].string();
    image = image.substr(0, image.find('@'));
    if (const std::size_t tag = image.rfind(':');
        tag != std::string_view::npos && image.find('/', tag) == std::string_view::npos)
      image = image.substr(0, tag);
    return image.ends_with(name) && (image.size() == name.size() || image[image.size() - name.size() - 1] == '/');
  });
}

std::vector<std::string> container_names(Json containers) {
  std::vector<std::string> names;
  for (const Json& container : containers.items()) names.push_back(container["name"].text());
  return names;
}

}  // namespace

Json find_controller(Json metadata) {
  for (const Json& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].boolean()) return owner;
  }
  return {};
}

Classification decode_work(Json object, std::span<const PodAffinityTerm> affinity) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const Json owner = find_controller(metadata);
  return classify({.name = metadata["name"].text(),
                   .owner_kind = owner["kind"].text(),
                   .owner_name = owner["name"].text(),
                   .find_label = lookup_in(metadata["labels"]),
                   .find_annotation = lookup_in(metadata["annotations"]),
                   .find_env = [&spec](std::string_view name) { return find_env(spec["containers"], name); },
                   .containers = container_names(spec["containers"]),
                   .init_containers = container_names(spec["initContainers"]),
                   .affinity = affinity,
                   .has_image = [&spec](std::string_view name) { return has_image(spec["containers"], name); }});
}

}  // namespace stepdown
