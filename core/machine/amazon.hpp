#pragma once

// The Nodes of EC2 and EKS.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/machine/machine.hpp"

namespace stepdown {

// "us-east-1" of "us-east-1a", and of the local zone "us-east-1-bos-1a".
[[nodiscard]] std::string aws_region(std::string_view zone);

// One pod for each address that the VPC CNI can hand out, and two on the host's network; up to EKS's ceiling.
void set_pod_limits(MachineType& type, int interfaces, int addresses_each);

// The size that the name of a general-purpose, compute, memory or burstable type implies, for when EC2 will not say.
[[nodiscard]] std::optional<MachineType> estimate_instance_type(const std::string& name);

// What the kubelet keeps from pods.
enum class KubeletReserve : std::uint8_t { Eks, None };

// `allocatable` replaces what would be worked out. Throws Error for a bad spec or a label that contradicts it.
[[nodiscard]] Node ec2_node(const MachineSpec& spec, const ResourceList& allocatable = {},
                            KubeletReserve reserve = KubeletReserve::Eks);

}  // namespace stepdown
