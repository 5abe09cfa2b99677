#include "webhook/bookings.hpp"

#include "io/codec/decode.hpp"
#include "io/os/clock.hpp"

namespace stepdown::webhook {
namespace {

kube::Resource tekton_resource(std::string plural) {
  return kube::Resource{"tekton.dev/v1", std::move(plural)}.as_optional();
}

}  // namespace

WatchedRuns::WatchedRuns(const kube::Client& client, const std::string& home, const WatchedProfiles& profiles)
    : home_(home),
      profiles_(profiles),
      offers_(client,
              kube::resources::kLeases.in(home).with_fields(fmt::format("metadata.name={}", kOfferLease)).as_optional(),
              [](Json lease) { return decode_offer(lease).received_at(wall_now()); }),
      pipeline_runs_(client, tekton_resource("pipelineruns"), decode_pipeline_run),
      pipelines_(client, tekton_resource("pipelines"), decode_pipeline),
      tasks_(client, tekton_resource("tasks"), decode_task) {}

std::shared_ptr<const BookingOffer> WatchedRuns::open_offer() const {
  const auto offer = offers_.find(home_, kOfferLease);
  return offer && offer->open_at(wall_now()) ? offer : nullptr;
}

std::optional<Booking> WatchedRuns::booking_for(Json pod, const Symbol& ns) const {
  const auto offer = open_offer();
  if (!offer) return std::nullopt;
  Pod anchor = decode_pod(pod);
  anchor.ns = ns;
  if (!may_book(anchor)) return std::nullopt;
  return booking_among(offer->shapes, anchor, sources_of(anchor, decode_stated_demand(pod["metadata"])));
}

DemandSources WatchedRuns::sources_of(const Pod& anchor, const StatedDemand& stated) const {
  DemandSources sources{.stated = stated};
  const auto key = ProfileKey::of(anchor.ns, *anchor.work);
  if (const auto profile = key ? profiles_.find(*key) : nullptr) sources.learned = profile->runs;

  const std::string& ns = anchor.ns.str();
  const auto run = anchor.work->engine == Engine::Tekton ? pipeline_runs_.find(ns, anchor.work->run.str()) : nullptr;
  if (!run) return sources;
  if (stated == StatedDemand{}) sources.stated = run->stated;
  sources.declared = declared_demand(*run, {[&](const Symbol& name) { return pipelines_.find(ns, name.str()); },
                                            [&](const Symbol& name) { return tasks_.find(ns, name.str()); }});
  return sources;
}

}  // namespace stepdown::webhook
