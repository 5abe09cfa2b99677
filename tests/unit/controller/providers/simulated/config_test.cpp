#include "controller/providers/simulated/config.hpp"

#include <doctest/doctest.h>

#include "controller/providers/simulated/manifest.hpp"
#include "core/model/error.hpp"
#include "io/codec/decode.hpp"

namespace stepdown::simulated {

constexpr std::string_view kConfig = R"(
groups:
  - name: gpu
    min: 1
    cpu: 7.5
    memory: 16Gi
    resources: {nvidia.com/gpu: 2}
    labels: {release: 1.10}
    taints: ["gpu=yes:NoSchedule"]
    bootTime: 90s
    onResize: [fail, hang]
)";

TEST_CASE("a group's node is like its template node") {
  const Group group = parse_config(kConfig, {}).at(0);
  JsonParser parser;
  const Node node = decode_node(parser.parse(node_manifest(group, "gpu-1", Time{})));
  CHECK(node.ready);
  CHECK(node.allocatable == group.template_node->allocatable);
  CHECK(node.allocatable.cpu == Quantity::millis(7500));
  CHECK(node.allocatable.get("nvidia.com/gpu") == Quantity::units(2));
  CHECK(node.taints == std::vector<Taint>{{"gpu", "yes"}});
  CHECK(node.labels.get("release") == "1.10");
  CHECK(node.labels.get(kGroupLabel) == "gpu");
  CHECK(node.labels.get(kHostnameLabel) == "gpu-1");
}

TEST_CASE("a script runs out into success") {
  Script script = parse_config(kConfig, {}).at(0).on_resize;
  for (const auto expected : {Behaviour::Fail, Behaviour::Hang, Behaviour::Succeed}) CHECK(script.next() == expected);
}

TEST_CASE("--nodes replaces a group's bounds") {
  const Group group = parse_config(kConfig, {"2:3:gpu"}).at(0);
  CHECK(std::pair{group.min, group.max} == std::pair{2, 3});
  CHECK_THROWS_WITH((void)parse_config(kConfig, {"2:3:cpu"}), "--nodes=2:3:cpu: there is no such group");
}

TEST_CASE("a file saved on Windows reads the same") {
  const auto groups = parse_config("\xEF\xBB\xBFgroups:\r\n- name: ci\r\n  cpu: 4\r\n  memory: 1Gi\r\n", {});
  CHECK(*groups.at(0).template_node ==
        *parse_config("groups: [{name: ci, cpu: 4, memory: 1Gi}]", {}).at(0).template_node);
}

TEST_CASE("a mistake is named, with its group") {
  const std::pair<const char*, const char*> mistakes[] = {
      {"name: b, cpu: 1, memory: 1Gi, boottime: 1s", "group 2: \"boottime\" is not one of"},
      {"name: b, cpu: 1, memory: 1Gi, bootTime: 90", "group 2: bootTime is not a duration"},
      {"name: b, cpu: 1, memory: 1Gi, min: 3, max: 2", "group 2: max must be from 3 to 10000"},
      {"name: b, cpu: 1, memory: 1Gi, onLaunch: [hang]", "group 2: onLaunch takes fail, never-register, succeed"},
      {"name: b, cpu: 1, memory: 1Gi, labels: {a: b c}", "group 2: labels: "},
      {"name: b, cpu: 1", "group 2: memory must be more than 0"},
      {"name: B, cpu: 1, memory: 1Gi", "group 2: name takes"},
      {"name: a, cpu: 1, memory: 1Gi", "group 2: the name a is taken"},
  };
  for (const auto& [group, message] : mistakes) {
    const std::string yaml = fmt::format("groups: [{{name: a, cpu: 1, memory: 1Gi}}, {{{}}}]", group);
    CHECK_THROWS_WITH_AS((void)parse_config(yaml, {}), doctest::Contains(message), Error);
  }
  CHECK_THROWS_WITH((void)parse_config("", {}), doctest::Contains("no list named groups"));
}

}  // namespace stepdown::simulated
