#pragma once

#include "core/scaledown/idle_runners.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Does nothing if the EphemeralRunner has changed or gone. Throws Error on any other failure.
void dismiss_runner(const kube::Client& client, const DismissRunner& dismissal, const kube::Call& call);

}  // namespace stepdown
