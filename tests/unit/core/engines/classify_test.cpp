#include "core/engines/classify.hpp"

#include <map>

#include <fmt/ranges.h>

#include "core/model/node.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

using Values = std::map<std::string, std::string, std::less<>>;

struct Manifest {
  std::string name = "p";
  std::string owner_kind;
  std::string owner_name;
  Values labels;
  Values annotations;
  Values env;
  std::vector<std::string> containers;
  std::vector<std::string> init_containers;
  std::vector<PodAffinityTerm> affinity;
};

Classification classified(const Manifest& pod) {
  const auto lookup = [](const Values& values) {
    return [&values](std::string_view key) {
      const auto found = values.find(key);
      return found != values.end() ? std::optional{found->second} : std::nullopt;
    };
  };
  return classify({pod.name, pod.owner_kind, pod.owner_name, lookup(pod.labels), lookup(pod.annotations),
                   lookup(pod.env), pod.containers, pod.init_containers, pod.affinity});
}

Work work_of(const Manifest& pod) { return classified(pod).work; }

// Every field that is set.
std::string summary(const Manifest& pod) {
  const auto [work, ties] = classified(pod);
  std::string text = fmt::format("{} {}", name_of(work.engine), name_of(work.role));
  const auto show = [&](std::string_view field, const Symbol& value) {
    if (!value.empty()) text += fmt::format(" {}={}", field, value);
  };
  show("job", work.job);
  show("run", ties.run);
  show("kind", work.run_kind);
  show("anchor", ties.anchor);
  show("runner", ties.runner);
  show("turns", fmt::format("{}", fmt::join(work.in_turn, ",")));
  return text;
}

PodAffinityTerm beside(std::string_view selector) { return {kHostnameLabel, Selector::parse(selector)}; }

}  // namespace

TEST_CASE("Tekton: an assistant anchors the tasks whose affinity selects it") {
  const Manifest assistant{.labels = {{"tekton.dev/pipeline", "app"},
                                      {"tekton.dev/pipelineRun", "app-1"},
                                      {"app.kubernetes.io/component", "affinity-assistant"},
                                      {"app.kubernetes.io/instance", "aa-1"}}};
  CHECK(summary(assistant) == "tekton anchor run=app-1 kind=app anchor=aa-1");
  CHECK(work_of(assistant).placeholder);

  Manifest task{.labels = {{"tekton.dev/pipeline", "app"},
                           {"tekton.dev/pipelineRun", "app-1"},
                           {"tekton.dev/pipelineTask", "test"},
                           {"tekton.dev/task", "go"},
                           {"tekton.dev/taskRun", "app-1-test"}},
                .containers = {"step-a", "sidecar-db", "step-b"},
                .affinity = {beside("app=cache")}};
  CHECK(summary(task) == "tekton build job=app/test run=app-1 kind=app turns=step-a,step-b");
  task.affinity.push_back(beside("app.kubernetes.io/component=affinity-assistant,app.kubernetes.io/instance=aa-1"));
  CHECK(summary(task) == "tekton follower job=app/test run=app-1 kind=app anchor=aa-1 turns=step-a,step-b");
  CHECK((work_of(task).anchor_term == task.affinity.size() - 1));

  task.labels["tekton.dev/pipeline"] = "app-1";
  CHECK(summary(task) == "tekton follower job=app/test run=app-1 kind=app anchor=aa-1 turns=step-a,step-b");
  CHECK(summary({.labels = {{"tekton.dev/taskRun", "once"}}}) == "tekton build run=once");
}

TEST_CASE("Tekton: jobs that recur share a name, and jobs that differ do not") {
  const auto job_in = [](const std::string& pipeline, const std::string& run, Values labels = {}) {
    labels.insert({{"tekton.dev/pipeline", pipeline},
                   {"tekton.dev/pipelineRun", run},
                   {"tekton.dev/pipelineTask", "image"},
                   {"tekton.dev/task", "buildah"}});
    return work_of({.labels = labels}).job.str();
  };
  for (const char* run : {"shop-x7k2p", "shop-1207", "shop-3f2a9c1-b4n9q", "shop-0b1c2d3e-abcd-4e5f-beef-0123456789ab"})
    CHECK(job_in(run, run) == "shop/image");
  CHECK(job_in("3f2a9c1d", "3f2a9c1d").empty());
  CHECK(job_in("docker-build", "x", {{"appstudio.openshift.io/component", "tiny"}}) == "tiny/docker-build/image");
  CHECK(job_in("docker-build", "x",
               {{"pipelinesascode.tekton.dev/original-prname", "on-push"},
                {"pipelinesascode.tekton.dev/repository", "shop"}}) == "shop/on-push/image");

  const auto job_of_lone = [](const std::string& run) {
    return work_of({.labels = {{"tekton.dev/taskRun", run}, {"tekton.dev/task", "buildah"}}}).job.str();
  };
  CHECK(job_of_lone("shop-image-x7k2p") == "shop-image/buildah");
  CHECK(job_of_lone("buildah-run-x7k2p") == "buildah");
  CHECK(job_of_lone("once") == "buildah");
}

TEST_CASE("Jenkins: branches share a job, and the templates of one build do not") {
  const auto job_of = [](const std::string& label, const std::string& url,
                         std::vector<std::string> containers = {"jnlp"}) {
    return work_of({.labels = {{"jenkins/label", label}},
                    .annotations = {{"runUrl", url}},
                    .containers = std::move(containers)})
        .job.str();
  };
  for (const std::string branch : {"main", "PR-812", "MR-7-merge", "feature%252Flogin"})
    CHECK(job_of("app_x_3-x0k1p", "job/app/job/" + branch + "/3/") == "job/app");
  CHECK(job_of("team_deploy_3-x7k2p", "job/team/job/deploy/3/") == "job/team/job/deploy");
  CHECK(job_of("main_3-x7k2p", "job/main/3/") == "job/main");
  CHECK(job_of("app_PR-812_3-x7k2p", "") == "app");
  CHECK(job_of("app_3-x7k2p", "job/app/3/", {"maven", "jnlp", "db", "istio-proxy"}) == "job/app:maven+db");
  CHECK(job_of("large-0b1c2d3e-abcd-4e5f-beef-0123456789ab", "job/app/3/") == "job/app:large");
}

TEST_CASE("older releases of GitLab's runner and of Buildkite's stack name their jobs too") {
  CHECK(summary({.annotations = {{"job.runner.gitlab.com/id", "9"},
                                 {"job.runner.gitlab.com/name", "unit"},
                                 {"project.runner.gitlab.com/id", "12"}}}) == "gitlab build job=12/unit run=9");
  CHECK(summary({.labels = {{"buildkite.com/job-uuid", "1"}},
                 .env = {{"BUILDKITE_PIPELINE_SLUG", "app"}, {"BUILDKITE_STEP_KEY", "test"}}}) ==
        "buildkite build job=app/test kind=app");
}

TEST_CASE("ARC: a runner is an anchor only if its hooks pin the job's pods") {
  Manifest runner{.name = "r",
                  .owner_kind = "EphemeralRunner",
                  .owner_name = "r",
                  .labels = {{"actions-ephemeral-runner", "True"}, {"actions.github.com/scale-set-name", "linux"}}};
  CHECK(summary(runner) == "arc runner job=linux run=r kind=linux runner=r");
  runner.env["ACTIONS_RUNNER_CONTAINER_HOOKS"] = "/home/runner/k8s/index.js";
  CHECK(summary(runner) == "arc anchor job=linux run=r kind=linux anchor=r runner=r");
  runner.env["ACTIONS_RUNNER_CONTAINER_HOOKS"] = "/home/runner/k8s-novolume/index.js";
  CHECK(work_of(runner).role == Role::Runner);

  CHECK(summary({.labels = {{"runner-pod", "r"}}}) == "arc follower run=r anchor=r");
  CHECK(summary({.labels = {{"runner-pod", "r"}}, .init_containers = {"fs-init"}}) == "arc build run=r");
  CHECK(summary({.owner_kind = "Job", .owner_name = "a-runner-b-step-0123abcd"}) ==
        "arc follower run=a-runner-b anchor=a-runner-b");
  CHECK(summary({.labels = {{"app.kubernetes.io/component", "runner-scale-set-listener"}}}) == "arc service");
  CHECK(summary({.labels = {{"actions-runner", ""}, {"runnerset-name", "old"}}}) ==
        "arc-legacy runner job=old run=p kind=old");
}

TEST_CASE("each other engine's job is what recurs, and its run is what does not") {
  CHECK(summary({.labels = {{"job.runner.gitlab.com/pod", "x"}, {"project.runner.gitlab.com/id", "12"}},
                 .annotations = {{"job.runner.gitlab.com/name", "unit tests"}, {"job.runner.gitlab.com/id", "9"}},
                 .containers = {"build", "helper", "svc-0"}}) ==
        "gitlab build job=12/unit tests run=9 turns=build,helper");
  CHECK(summary({.labels = {{"workflows.argoproj.io/workflow", "ci-x7k2p"}},
                 .annotations = {{"workflows.argoproj.io/node-name", "ci-x7k2p(0).test(1:arm)(2)"}}}) ==
        "argo build job=ci.test run=ci-x7k2p kind=ci");
  CHECK(summary({.labels = {{"jenkins/label", "app_17-x7k2p"}}, .annotations = {{"runUrl", "job/app/17/"}}}) ==
        "jenkins build job=job/app run=job/app/17/");
  CHECK(summary({.labels = {{"jenkins/label", "maven"}}}) == "jenkins build job=maven");
  CHECK(summary({.labels = {{"created-by-prow", "true"}, {"prow.k8s.io/job", "pull"}, {"prow.k8s.io/id", "1"}},
                 .annotations = {{"prow.k8s.io/job", "pull-e2e"}}}) == "prow build job=pull-e2e run=1");
  CHECK(summary({.owner_kind = "Job",
                 .owner_name = "buildkite-1",
                 .labels = {{"buildkite.com/job-uuid", "1"}},
                 .annotations = {{"buildkite.com/pipeline-slug", "app"}, {"buildkite.com/step-key", "test"}},
                 .containers = {"container-0", "agent", "checkout"}}) ==
        "buildkite build job=app/test kind=app turns=container-0,checkout");
  CHECK(summary({.labels = {{"woodpecker-ci.org/task-uuid", "7"},
                            {"woodpecker-ci.org/repo-full-name", "app"},
                            {"woodpecker-ci.org/step", "test"}},
                 .env = {{"CI_WORKFLOW_NAME", "pr"}}}) == "woodpecker build job=app/pr/test run=7 kind=app/pr");
  CHECK(summary({.owner_kind = "Job", .owner_name = "nightly-29462400"}) ==
        "job build job=nightly run=nightly-29462400");
  CHECK(summary({.owner_kind = "Job", .owner_name = "db-clean"}) == "job build job=db-clean run=db-clean");
  CHECK(summary({.owner_kind = "ReplicaSet", .owner_name = "web", .labels = {{"app", "web"}}}) == "none none");
}

TEST_CASE("annotations describe an unknown engine's pods, and correct a known one's") {
  Manifest pod{.annotations = {{"stepdown.dev/in-turn", "b, a,gone"}},
               .containers = {"a", "b", "c"},
               .affinity = {beside("run=7")}};
  CHECK(summary(pod) == "none none turns=a,b");
  pod.annotations = {{"stepdown.dev/job", "test"}, {"stepdown.dev/run", "7"}, {"stepdown.dev/role", "nonsense"}};
  CHECK(summary(pod) == "annotated build job=test run=7");
  pod.annotations["stepdown.dev/role"] = "follower";
  CHECK(summary(pod) == "annotated follower job=test run=7 anchor=7");
  CHECK(work_of(pod).anchor_term.has_value());
  pod.annotations = {{"stepdown.dev/role", "anchor"}, {"stepdown.dev/run", "7"}, {"stepdown.dev/run-kind", "app"}};
  CHECK(summary(pod) == "annotated anchor run=7 kind=app anchor=7");

  CHECK(summary({.labels = {{"jenkins/label", "maven"}}, .annotations = {{"stepdown.dev/job", "app"}}}) ==
        "jenkins build job=app");
  CHECK(summary({.annotations = {{"stepdown.dev/job", std::string(2000, 'x')}}}) == "none none");
}

TEST_CASE("a runner that restarts is a build, and a listener that does not is none") {
  const auto builds = [](const PodPtr& pod) { return is_build(*pod); };
  CHECK(builds(a_pod("runner").label("actions-ephemeral-runner", "True")));
  CHECK(builds(a_pod("agent").label("jenkins/label", "maven")));
  CHECK_FALSE(builds(a_build("listener").label("app.kubernetes.io/component", "runner-scale-set-listener")));
}

}  // namespace stepdown
