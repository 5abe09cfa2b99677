#include "controller/node_calls.hpp"

#include <atomic>
#include <future>

#include "io/net/server.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/wait.hpp"

namespace stepdown {
namespace {

// The nodes a, b, c and d have one pod each, and one more is nominated to b.
struct Cluster {
  std::atomic<bool> holds_list = true;  // by giving it one empty page after another
  std::atomic<bool> refuses_lists = false;
  std::atomic<int> lists = 0;
  std::atomic<int> lists_of_all = 0;
  net::Server server{{{"127.0.0.1"}}, [this](const net::Request& request) { return answer(request.target); }};
  kube::Client client{{.server = fmt::format("http://127.0.0.1:{}", server.port())}};

  net::Response answer(const std::string& target) {
    const auto has = [&](const std::string& text) { return target.find(text) != std::string::npos; };
    if (has("/nodes/")) return net::json_response(200, "{}");
    if (refuses_lists) return {500};
    const bool is_held = holds_list;
    const bool wants_all = !has("spec.nodeName");
    lists += has("continue=more") ? 0 : 1;
    lists_of_all += wants_all ? 1 : 0;
    std::vector<std::string> pods;
    if (!is_held && (wants_all || has("nominatedNodeName"))) {
      pods.emplace_back(R"({"metadata": {"name": "for-b"}, "status": {"nominatedNodeName": "b"}})");
    }
    for (const std::string node : {"a", "b", "c", "d"}) {
      if (!wants_all && !has("spec.nodeName%3D" + node)) continue;
      pods.push_back(fmt::format(R"({{"metadata": {{"name": "on-{0}"}}, "spec": {{"nodeName": "{0}"}}}})", node));
    }
    return net::json_response(200,
                              fmt::format(R"({{"kind": "PodList", "metadata": {{"continue": "{}"}}, "items": [{}]}})",
                                          is_held ? "more" : "", fmt::join(pods, ",")));
  }

  // Asks for b, c and d while the list for a is under way, and gives each node's pods.
  std::string read_all(NodeReader& reader, bool then_refuse = false) {
    const auto read = [&](const char* node) {
      return std::async(std::launch::async, [&reader, node] { return reader.read(node, {}); });
    };
    std::vector<std::future<reply::NodeRead>> reads;
    reads.push_back(read("a"));
    CHECK(eventually([&] { return lists == 1; }));
    for (const char* node : {"b", "c", "d"}) reads.push_back(read(node));
    CHECK(eventually([&] { return reader.waiting() == 3; }));
    const Time all_asked = steady_now();
    refuses_lists = then_refuse;
    holds_list = false;

    std::string found;
    for (auto& each : reads) {
      try {
        const reply::NodeRead result = each.get();
        CHECK(result.read_at >= all_asked);
        for (const PodPtr& pod : result.pods) found += pod->name.str() + " ";
      } catch (const Error&) {
        found += "failed ";
      }
      found += "| ";
    }
    return found;
  }
};

TEST_CASE_FIXTURE(Cluster, "reads that wait together share one list, which begins after they were asked for") {
  NodeReader reader{client, 1h};
  CHECK(read_all(reader) == "on-a | for-b on-b | on-c | on-d | ");
  CHECK(lists == 2 + 1);
}

TEST_CASE_FIXTURE(Cluster, "with too many pods for one list, only the nominated ones are shared") {
  NodeReader reader{client, 0s};
  CHECK(read_all(reader) == "on-a | for-b on-b | on-c | on-d | ");
  CHECK(lists_of_all == 1);
  CHECK(lists == 2 + 1 + 1 + 3);
}

TEST_CASE_FIXTURE(Cluster, "a shared list that fails makes no node look empty") {
  NodeReader reader{client};
  CHECK(read_all(reader, true) == "failed | failed | failed | failed | ");
}

}  // namespace
}  // namespace stepdown
