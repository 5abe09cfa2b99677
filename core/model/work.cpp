#include "core/model/work.hpp"

namespace stepdown {

std::string_view name_of(Role role) {
  switch (role) {
    case Role::Build: return "build";
    case Role::Anchor: return "anchor";
    case Role::Follower: return "follower";
    case Role::Runner: return "runner";
    case Role::Service: return "service";
    case Role::None: break;
  }
  return "none";
}

}  // namespace stepdown
