#pragma once

// The Nodes of EC2 and EKS.

#include <string_view>

#include "core/machine/machine.hpp"

namespace stepdown {

// "us-east-1" of "us-east-1a", and of the local zone "us-east-1-bos-1a".
[[nodiscard]] std::string aws_region(std::string_view zone);

// One pod for each address that the VPC CNI can hand out, and two on the host's network; up to EKS's ceiling.
void set_pod_limits(MachineType& type, int interfaces, int addresses_each);

// A node that runs an EKS image. `stated` replaces parts of its capacity, before the reserve comes off.
// Throws Error for a bad spec or a label that contradicts it.
[[nodiscard]] Node eks_node(const MachineSpec& spec, const ResourceList& stated = {});

}  // namespace stepdown
