#include "core/loop/run_calls.hpp"

#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxRunCalls = 16;

std::string subject_of(const RunCall& call) {
  return match(
      call, [](const LetIn& each) { return each.pod.uid.str(); },
      [](const Eviction& each) { return each.pod->uid.str(); },
      [](const CreatePlaceholder& each) { return each.name.str(); },
      [](const DeletePlaceholder& each) { return each.pod.uid.str(); },
      [](const auto& each) { return "the node " + each.node.str(); });
}

}  // namespace

void RunCalls::carry_out(const RunsPlan& plan, Time now) {
  for (const RunNotice& notice : plan.notices) effects_.emplace_back(Answer{notice});
  waiting_.assign(plan.calls.begin(), plan.calls.end());
  // Opening a node can wait, and no pod waits for that.
  std::ranges::stable_partition(waiting_, [](const RunCall& call) {
    const auto* edit = std::get_if<NodeEdit>(&call);
    return edit == nullptr || edit->closed == true;
  });
  begin_calls(now);
}

void RunCalls::begin_calls(Time now) {
  for (; !waiting_.empty() && under_way_.size() < kMaxRunCalls; waiting_.pop_front()) {
    const RunCall& call = waiting_.front();
    const std::string subject = subject_of(call);
    if (std::ranges::count(std::views::values(under_way_), subject, subject_of) > 0) {
      wanted_again_.insert(subject);
      continue;
    }
    const CallId id{++last_id_};
    memory_.began(call, now);
    under_way_.emplace(id, call);
    effects_.emplace_back(effect::Call{id, std::visit([](const auto& each) { return LoopRequest{each}; }, call)});
  }
}

std::optional<Time> RunCalls::replied(CallId id, const LoopReply& reply, Time now) {
  const auto made = under_way_.extract(id);
  if (!made) return std::nullopt;
  const RunCall& call = made.mapped();
  const auto& finished = std::get<reply::Finished>(reply);
  const bool is_news = memory_.answered(call, result_of(finished), policy_, now);
  if (finished.fault && is_news) effects_.emplace_back(Answer{answer::RunCallFailed{call, *finished.fault}});
  if (const auto* eviction = std::get_if<Eviction>(&call); eviction != nullptr && !finished.fault) {
    effects_.emplace_back(
        Answer{RunNotice{RunNotice::Kind::Evicted, PodRef::of(*eviction->pod),
                         eviction->pod->node.empty() ? "it could not be started as it was, so its engine makes it again"
                                                     : "a run has booked its room",
                         job_in_words(*eviction->pod)}});
  }
  const bool was_overtaken = wanted_again_.erase(subject_of(call)) > 0;
  const auto* edit = std::get_if<NodeEdit>(&call);
  const bool has_closed = !finished.fault && edit != nullptr && edit->closed == true;
  begin_calls(now);
  if (has_closed) return now + policy_.binding_time;
  return finished.fault || was_overtaken ? std::optional{now} : std::nullopt;
}

}  // namespace stepdown
