#pragma once

// What placing runs remembers from one look to the next. Gates, taints and tolerations give back all that safety needs
// after a restart.

#include <bitset>
#include <map>
#include <unordered_map>

#include <boost/unordered/unordered_map.hpp>

#include "core/model/booking.hpp"
#include "core/profiles/profile.hpp"
#include "core/runs/calls.hpp"
#include "core/runs/offering.hpp"
#include "core/runs/policy.hpp"
#include "core/scaleup/memory.hpp"
#include "core/scaleup/wait_reason.hpp"

namespace stepdown {

struct SeenFollower {
  Symbol task;  // of its pipeline
  std::size_t name_hash = 0;

  bool operator==(const SeenFollower&) const = default;
};

struct RunMemory {
  PodPtr anchor;  // as it was first seen
  std::optional<ProfileKey> kind;
  Time first_seen;
  Time last_seen;
  Time held_since;
  Time last_active;  // when it started, or last had a follower

  Shared<Booking> booking;
  std::size_t booked_for = 0;  // a hash of its pods and its PipelineRun at that time
  Shared<Demand> live;         // of its followers then, without the ones that no node could hold
  Shared<Demand> demand;       // the most that its followers have requested
  std::vector<SeenFollower> followers;

  bool had_follower = false;
  bool teaches_zero = false;  // should it end with no follower: we have seen all of it
  bool started = false;
  bool was_held = false;
  bool known_idle = false;  // ARC has never said that this runner has a job
  bool had_job = false;

  bool settles_for_least = false;  // no node could be added for all that it would like
  Symbol chosen_node;
  PodPtr booked_room;  // kept, since it seldom changes and there may be thousands
  std::string explained;
  std::bitset<8> told;  // by RunNotice::Kind
};

// A LetIn that was sent. It is remembered until the pod has a node, because the cache shows it late.
struct SentLetIn {
  Symbol node;
  std::optional<CallResult> result;  // absent while the call is under way
  Time at;
  int refused_lifts = 0;
};

struct NodeMemory {
  std::optional<bool> asked_closed;
  std::optional<Time> done;  // when that took effect
  Time retry_at;
  std::optional<Time> closing_since;
  Time unclosable_until;

  std::size_t lacking_daemons = 0;
  Time lacking_since;
  Time open_for_daemons_until;

  std::optional<Time> raised;  // its run resources, to unlimited
};

// A run that is larger than every node that was there, and for which the neighbour added none.
struct RefusedSize {
  Shared<NodeRules> rules;
  Resources followers;
  Time until;
};

struct RunsMemory {
  std::vector<NodeTemplate> templates;  // of the groups that can have nodes, as of the last pass
  boost::unordered_map<ImmutableString, RunMemory, std::hash<ImmutableString>> runs;  // these four by uid
  std::unordered_map<ImmutableString, SentLetIn> let_ins;
  std::unordered_map<ImmutableString, Prospect> prospects;  // as scale-up last saw them
  std::unordered_map<ImmutableString, Time> intruders;
  std::unordered_map<Symbol, NodeMemory> nodes;
  std::map<Symbol, Time> refusing_until;  // by namespace

  struct Evicted {
    Time at;
    ImmutableString uid;
    bool refused = false;
  };
  std::map<std::string, Evicted> evicted;  // by eviction_key

  Offering offering;
  Placeholders placeholders;
  std::vector<RefusedSize> refused_sizes;
  std::size_t next_to_book = 0;  // of the runs that have not changed
  std::optional<Time> first_look;
  std::optional<Time> last_unheld_run;  // when one came that we should have held, and whose followers cannot wait
  std::optional<Time> run_resources_unused_since;
  bool run_resources_refused = false;

  void began(const RunCall& call, Time now);
  // Returns whether a failure is news.
  bool answered(const RunCall& call, CallResult result, const RunsPolicy& policy, Time now);

  // Another leader may have changed any pod or node meanwhile.
  void forget_calls();
};

// The same for a pod that tolerates every taint and for its successors, which may come straight back.
[[nodiscard]] std::string eviction_key(const Pod& pod);

}  // namespace stepdown
