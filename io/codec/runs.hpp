#pragma once

// What booking reads and writes. Decoders throw an Error that names the field at fault.

#include <string>

#include "core/engines/tekton_demand.hpp"
#include "core/runs/offer.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// The Lease that holds the offer, in the controller's namespace.
inline constexpr std::string_view kOfferLease = "stepdown-run-room";

[[nodiscard]] BookingOffer decode_offer(Json lease);
// The whole Lease, which also serves as a merge patch.
[[nodiscard]] std::string encode_offer(const BookingOffer& offer);

// From the annotations stepdown.dev/run-cpu and stepdown.dev/run-memory.
[[nodiscard]] StatedDemand decode_stated_demand(Json metadata);

// One that has ended is left empty, since a cluster may keep thousands.
[[nodiscard]] tekton::PipelineRun decode_pipeline_run(Json run);
[[nodiscard]] tekton::PipelineSpec decode_pipeline(Json pipeline);
[[nodiscard]] tekton::TaskSpec decode_task(Json task);

}  // namespace stepdown
