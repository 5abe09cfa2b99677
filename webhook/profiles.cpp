#include "webhook/profiles.hpp"

#include "io/codec/profile.hpp"
#include "io/kube/objects.hpp"

namespace stepdown::webhook {

WatchedProfiles::WatchedProfiles(const kube::Client& client)
    : summaries_(client, kube::resource_of(kind_named("Profile")),
                 [](Json profile) { return summarize(decode_profile(profile)); }) {}

}  // namespace stepdown::webhook
