#pragma once

// The simulated provider's --cloud-config.

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/cluster/group.hpp"

namespace stepdown::simulated {

inline const Symbol kGroupLabel = "stepdown.dev/simulated-group";
inline constexpr int kMaxNodes = 10'000;

enum class Behaviour : std::uint8_t { Succeed, Fail, Hang, LoseReply, NeverRegister };

// How the next calls or launches go, in order. Once it is used up, they succeed.
class Script {
 public:
  void add(Behaviour behaviour) { rest_.push_back(behaviour); }
  [[nodiscard]] Behaviour next();

 private:
  std::deque<Behaviour> rest_;
};

struct Group {
  Symbol name;
  int min = 0;
  int max = 0;
  NodePtr template_node;
  Labels annotations;
  Duration boot_time{};
  Duration hang_time{};
  Script on_resize;
  Script on_delete;
  Script on_launch;
};

// `node_flags` are the values of --nodes, which replace a group's bounds. Throws an Error that names the cause.
[[nodiscard]] std::vector<Group> parse_config(std::string_view yaml, const std::vector<std::string>& node_flags);
// The same for the file of --cloud-config.
[[nodiscard]] std::vector<Group> read_groups(const std::string& path, const std::vector<std::string>& node_flags);

}  // namespace stepdown::simulated
