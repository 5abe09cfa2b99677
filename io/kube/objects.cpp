#include "io/kube/objects.hpp"

#include "core/model/error.hpp"
#include "io/log/log.hpp"

namespace stepdown::kube {
namespace {

// Null for an object of an optional kind that cannot be decoded.
AnyObject decode_listed(const Kind& kind, Json item) {
  try {
    return kind.codec.decode(item, nullptr);
  } catch (const Error& error) {
    const std::string fault = fmt::format("{} {}: {}", kind.name, item["metadata"]["name"].text(), error.what());
    if (!kind.codec.decode_leniently && !kind.optional()) throw Error("{}", fault);
    log::warn("cannot decode {}", fault);
  }
  return kind.codec.decode_leniently ? kind.codec.decode_leniently(item, nullptr) : nullptr;
}

void list_kind(const Client& client, const Kind& kind, Objects& objects) {
  std::vector<AnyObject> listed;
  try {
    client.list(resource_of(kind), [&](Json item) { listed.push_back(decode_listed(kind, item)); });
  } catch (const StatusError& error) {
    if (!kind.optional()) throw;
    // A cluster that does not serve a kind has none of it, so the answer lacks nothing.
    log::write(error.status == 404 ? log::Level::Debug : log::Level::Warn,
               fmt::format("doing without {}: {}", kind.plural, error.what()));
    objects.unavailable_kinds.emplace(kind.name);
    return;
  }
  for (const AnyObject& object : listed) {
    if (object) kind.codec.add(objects, object);
  }
}

}  // namespace

Resource resource_of(const Kind& kind) {
  return {.api_version = fmt::format("{}{}{}", kind.group, kind.group.empty() ? "" : "/", kind.version),
          .plural = std::string{kind.plural},
          .field_selector = std::string{kind.field_selector},
          .optional = kind.optional()};
}

Objects list_objects(const Client& client) {
  Objects objects;
  const Kind& pods = kind_named("Pod");
  for (const Kind& kind : object_kinds()) {
    if (&kind != &pods) list_kind(client, kind, objects);
  }
  list_kind(client, pods, objects);  // last, because they change fastest
  return objects;
}

}  // namespace stepdown::kube
