#include "controller/providers/cloud/polling.hpp"

#include <atomic>
#include <thread>

#include "controller/providers/cloud/cloud_error.hpp"
#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/cloud/ini.hpp"
#include "controller/providers/cloud/paging.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/scratch.hpp"
#include "tests/unit/support/wait.hpp"

namespace stepdown {
namespace {

struct CloudState {
  std::atomic<int> target = 0;
  std::atomic<int> failed_reads = 0;
  std::atomic<bool> failing = false;
  std::atomic<bool> hanging = false;
  std::atomic<bool> deleting = false;
  std::optional<ErrorClass> error_class;
};

class MemoryCloud final : public Cloud {
 public:
  explicit MemoryCloud(CloudState& state) : state_(state) {}

  CloudView read(const std::stop_token& stop) override {
    if (state_.hanging) sleep_for(stop, 1h);
    if (state_.failing) throw Error("read {} fails", ++state_.failed_reads);
    return {.groups = {{.id = "ci", .target = state_.target}}};
  }

  Outcome apply(const CloudCommand& command, const std::stop_token& stop) override {
    if (state_.error_class) throw CloudError(*state_.error_class, "code", "message");
    if (std::holds_alternative<DeleteInstance>(command)) {
      state_.deleting = true;
      sleep_for(stop, 1h);
    }
    ++state_.target;
    return outcome::Done{};
  }

 private:
  CloudState& state_;
};

TEST_CASE("while reading fails, the last view stays, with its date") {
  CloudState state{.target = 3};
  const auto provider = poll(std::make_unique<MemoryCloud>(state), 1ms);
  REQUIRE(eventually([&] { return provider->view() != nullptr; }));
  state.failing = true;
  REQUIRE(eventually([&] { return state.failed_reads > 0; }));
  const auto last = provider->view();
  REQUIRE(eventually([&] { return state.failed_reads > 3; }));
  CHECK(provider->view() == last);
  CHECK(last->groups.at(0).target == 3);
  state.failing = false;
  CHECK(eventually([&] { return provider->view()->as_of > last->as_of; }));
}

TEST_CASE("a read that hangs holds up neither views, commands nor the end") {
  CloudState state{.hanging = true};
  const auto provider = poll(std::make_unique<MemoryCloud>(state), 1ms);
  CHECK(provider->view() == nullptr);
  CHECK(std::holds_alternative<outcome::Done>(provider->execute(Resize{"ci"}, {})));
}

TEST_CASE("a command brings a new view before it is due") {
  CloudState state;
  const auto provider = poll(std::make_unique<MemoryCloud>(state), 1h);
  REQUIRE(eventually([&] { return provider->view() != nullptr; }));
  (void)provider->execute(Resize{"ci"}, {});
  CHECK(eventually([&] { return provider->view()->groups.at(0).target == 1; }));
}

TEST_CASE("a slow deletion does not hold up its group's growth") {
  CloudState state;
  const auto provider = poll(std::make_unique<MemoryCloud>(state), 1h);
  const std::jthread caller{[&](const std::stop_token& stop) { (void)provider->execute(DeleteInstance{"ci"}, stop); }};
  REQUIRE(eventually([&] { return state.deleting.load(); }));
  CHECK(std::holds_alternative<outcome::Done>(provider->execute(Resize{"ci"}, {})));
}

TEST_CASE("only a write in doubt ends as unknown") {
  CloudState state{.error_class = ErrorClass::Throttled};
  const auto provider = poll(std::make_unique<MemoryCloud>(state), 1h);
  CHECK(std::holds_alternative<outcome::Failed>(provider->execute(Resize{"ci"}, {})));
  state.error_class = ErrorClass::Unclear;
  CHECK(std::holds_alternative<outcome::Unknown>(provider->execute(Resize{"ci"}, {})));
}

TEST_CASE("a template is kept until its source changes, and does not outlive it") {
  GroupTemplates templates;
  const auto make = [] { return GroupTemplate{std::make_shared<const Node>()}; };
  const NodePtr first = templates.get("ci", "v1", make).template_node;
  CHECK(templates.get("ci", "v1", make).template_node == first);
  CHECK(templates.get("ci", "v2", []() -> GroupTemplate { throw Error("denied"); }).template_node == nullptr);
}

TEST_CASE("a partial template is better than none") {
  GroupTemplates templates;
  const auto make = [] { return GroupTemplate{.template_node = std::make_shared<const Node>(), .partial = true}; };
  CHECK(templates.get("ci", "v1", make).template_node != nullptr);
}

TEST_CASE("a template that is slow to make holds up no read, and is used once it is there") {
  std::promise<void> reachable;
  const auto make = [ready = reachable.get_future().share()] {
    ready.wait();
    return GroupTemplate{std::make_shared<const Node>()};
  };
  GroupTemplates templates{1ms};
  CHECK(templates.get("ci", "v1", make).template_node == nullptr);
  CHECK(templates.get("ci", "v2", make).template_node == nullptr);
  reachable.set_value();
  CHECK(eventually([&] { return templates.get("ci", "v2", make).template_node != nullptr; }));
}

TEST_CASE("a list that never ends is an error") {
  CHECK_THROWS_WITH(read_pages("list", [](const std::string&) { return "more"; }),
                    "list: there are more than 1000 pages");
}

TEST_CASE("an INI file reads the same however it was saved") {
  const Scratch scratch;
  const std::string token(3000, 'x');
  const IniFile expected{{"global", {{"project-id", "p"}, {"token-body", R"({"a":1})"}, {"token", token}}}};
  for (const std::string start : {
           "[global]\nproject-id = p\n"
           R"(token-body = "{\"a\":1}")",
           "\xEF\xBB\xBF# ours\r\n[Global]\r\n\tProject-ID=old\r\n\tproject-id=\"p\" ; new\r\n"
           R"(  token-body = {"a":1})",
       }) {
    CHECK(read_ini(scratch.write("conf", start + "\r\ntoken = " + token)) == expected);
  }
  CHECK_THROWS_WITH((void)read_ini(scratch.write("conf", "[global]\nhunter2\n")),
                    (scratch.path("conf") + ": line 2 is neither [section] nor key = value").c_str());
}

}  // namespace
}  // namespace stepdown
