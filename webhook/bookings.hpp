#pragma once

#include <optional>
#include <string>

#include "core/runs/booking.hpp"
#include "io/codec/runs.hpp"
#include "io/kube/cache.hpp"
#include "io/metrics/probes.hpp"
#include "webhook/profiles.hpp"

namespace stepdown::webhook {

// The controller's offer, and Tekton's definitions of runs, from watches. Each may be missing.
class WatchedRuns {
 public:
  // `home` is the controller's namespace.
  WatchedRuns(const kube::Client& client, const std::string& home, const WatchedProfiles& profiles);

  // What the anchor is to book, if anything. Throws Error if its annotations are wrong.
  [[nodiscard]] std::optional<Booking> booking_for(Json pod, const Symbol& ns) const;
  // Null if there is no offer.
  [[nodiscard]] std::shared_ptr<const BookingOffer> open_offer() const;
  [[nodiscard]] Caches caches() const { return {&offers_, &pipeline_runs_, &pipelines_, &tasks_}; }

 private:
  [[nodiscard]] DemandSources sources_of(const Pod& anchor, const StatedDemand& stated) const;

  std::string home_;
  const WatchedProfiles& profiles_;
  kube::Cache<BookingOffer> offers_;
  kube::Cache<tekton::PipelineRun> pipeline_runs_;
  kube::Cache<tekton::PipelineSpec> pipelines_;
  kube::Cache<tekton::TaskSpec> tasks_;
};

}  // namespace stepdown::webhook
