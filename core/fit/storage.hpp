#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/fit/identity.hpp"
#include "core/fit/unbound_volumes.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// Something that takes up one of a node's attachments for a driver: a disk, or a claim whose disk is yet to be made.
struct Attachment {
  const Symbol* driver = nullptr;
  Identity what = nullptr;
  bool operator==(const Attachment& other) const { return what == other.what && *driver == *other.driver; }
};

// A cluster's storage objects by name, and which ReadWriteOncePod claims are in use. What is not at hand is null.
class Storage {
 public:
  explicit Storage(const Objects& objects);

  [[nodiscard]] const Claim* claim(const Symbol& ns, const Symbol& name) const;
  [[nodiscard]] const Volume* volume(const Symbol& name) const;
  [[nodiscard]] const StorageClass* storage_class(const Symbol& name) const;
  [[nodiscard]] const CsiNode* csi_node(const Symbol& name) const;
  [[nodiscard]] const UnboundVolumes* unbound_volumes(const Symbol& storage_class) const;
  // Null unless the claim is yet to get a new volume, and fits wherever any other of the same shape would.
  [[nodiscard]] const VolumeShape* shape_if_new(const Pod& pod, const ClaimRef& reference) const;
  // Whether the scheduler goes by published capacity for the class's new volumes.
  [[nodiscard]] bool tracks_capacity(const StorageClass& maker) const;
  // The largest volume of the class that can be made for the node, if any capacity is published for it.
  [[nodiscard]] std::optional<Quantity> largest_volume(const Symbol& class_name, const Node& node) const;

  // Appends those of the pod that the list does not have.
  void add_attachments(const Pod& pod, std::vector<Attachment>& attachments) const;

  void count_user(const Pod& pod, std::int32_t change);
  // Whether the claim is for one pod only, and has it.
  [[nodiscard]] bool in_use(const Claim& claim) const;

 private:
  // Those of one class. Local storage has one for each node, so they are indexed by a label that they require.
  struct Capacities {
    std::vector<Symbol> keys;
    ByIdentities<2, std::vector<const StorageCapacity*>> by_label;  // key and value
    std::vector<const StorageCapacity*> others;

    void add(const StorageCapacity& capacity);
  };

  ByIdentities<2, const Claim*> claims_;
  ByIdentity<const Volume*> volumes_;
  ByIdentity<const StorageClass*> classes_;
  ByIdentity<const CsiNode*> csi_nodes_;
  ByIdentity<const CsiDriver*> drivers_;
  ByIdentity<Capacities> capacities_;   // by class
  ByIdentity<UnboundVolumes> unbound_;  // by class
  boost::unordered_flat_map<const Claim*, std::int32_t> exclusive_users_;
};

}  // namespace stepdown
