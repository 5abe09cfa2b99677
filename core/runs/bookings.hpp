#pragma once

#include "core/runs/learning.hpp"
#include "core/runs/pipelines.hpp"

namespace stepdown {

// Works out what each run books, from the surest source that it has: its annotations, its PipelineRun, earlier runs of
// its kind, or a guess. For one look at the cluster.
class Bookings {
 public:
  Bookings(const Objects& objects, const Ledger& ledger, NodeSizes& sizes, ProfileStore& profiles)
      : objects_(objects), ledger_(ledger), sizes_(sizes), profiles_(profiles), pipelines_(objects, profiles) {}

  // Adds up its live demand, and notes which of its tasks have come.
  void observe(const Run& run, Time now);

  // Once the profiles have learned from all runs.
  [[nodiscard]] Booking of(const Run& run);

  // For how long its engine lets the run wait for a node.
  [[nodiscard]] Duration patience_for(const Run& run) const;

 private:
  struct Estimate {
    Demand demand;
    Booking booking;  // without amounts
  };

  [[nodiscard]] Estimate estimate(const Run& run, const SizesForRun& sizes, bool may_guess);
  [[nodiscard]] const LearnedDemand& learned_of(const Run& run, const SizesForRun& sizes);
  [[nodiscard]] Resources guess_for(const Run& run, const SizesForRun& sizes);

  const Objects& objects_;
  const Ledger& ledger_;
  NodeSizes& sizes_;
  ProfileStore& profiles_;
  Pipelines pipelines_;
  ByIdentities<3, LearnedDemand> learned_;  // by namespace, kind of run and sizes
};

}  // namespace stepdown
