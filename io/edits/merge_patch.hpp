#pragma once

#include <functional>

#include <nlohmann/json.hpp>

#include "io/kube/client.hpp"

namespace stepdown {

using JsonTree = nlohmann::json;

// An object as it was read, and a merge patch for it, which is null if it is already as wanted.
using PatchMaker = std::function<JsonTree(const JsonTree& object)>;

struct PatchTarget {
  std::string path;
  std::string subresource;
  std::string_view uid;  // if it is given, an object of another is left alone
  std::string action;    // completes "cannot ..."
};

// A merge patch replaces a list whole, so it is sent with the version that was read, and made again if anyone has come
// between. `known` saves the first read. Returns the object as it then is, or null if nothing was changed.
JsonTree read_and_patch(const kube::Client& client, const PatchTarget& target, const PatchMaker& make_patch,
                        const kube::Call& call, JsonTree known = {});

}  // namespace stepdown
