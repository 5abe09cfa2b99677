#pragma once

#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/gce/resources.hpp"

namespace stepdown::gce {

// The node that an instance template's `properties` would give this group, going by their kube-env.
// `type` is the machine type that they name. Huge pages are not in the template. Throws Error.
[[nodiscard]] GroupTemplate decode_instance_template(Json properties, const MigName& mig, MachineType type,
                                                     const ResourceList& huge_pages = {});

}  // namespace stepdown::gce
