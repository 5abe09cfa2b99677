#pragma once

// What booking reads and writes. Decoders throw an Error that names the field at fault.

#include <string>
#include <string_view>

#include "core/model/tekton.hpp"
#include "core/runs/offer.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// The Lease that holds the offer, in the controller's namespace.
inline constexpr std::string_view kOfferLease = "stepdown-placement";

[[nodiscard]] Offer decode_offer(Json lease);

// The whole Lease, which also serves as a merge patch.
[[nodiscard]] std::string encode_offer(const Offer& offer);

// From the annotations stepdown.dev/run-cpu and stepdown.dev/run-memory. A bad one is a fault in the result.
[[nodiscard]] StatedDemand decode_stated_demand(Json metadata);

[[nodiscard]] tekton::PipelineRun decode_pipeline_run(Json run);
[[nodiscard]] tekton::TaskDefinition decode_task(Json task);
[[nodiscard]] tekton::TaskDefinition decode_resolution_request(Json request);

// Empty for any ConfigMap but Tekton's own config-defaults.
[[nodiscard]] tekton::Defaults decode_tekton_defaults(Json config_map);

}  // namespace stepdown
