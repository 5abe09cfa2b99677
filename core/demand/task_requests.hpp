#pragma once

#include <optional>

#include "core/fit/identity.hpp"
#include "core/model/objects.hpp"
#include "core/profiles/store.hpp"
#include "core/sizing/limits.hpp"

namespace stepdown {

// What the pod of a pipeline's task will request, before it exists: its spec, after Tekton's defaults, the
// namespace's LimitRanges and our own sizing. For one pass; it points into the Objects.
class TaskRequests {
 public:
  TaskRequests(const Objects& objects, const ProfileStore& profiles);

  // Nothing at all, not even a pod slot, if the task's spec is out of our reach. Valid until the next call.
  [[nodiscard]] const Resources& of(const tekton::PipelineTask& task, const tekton::PipelineRun& run,
                                    const Pod& anchor);

 private:
  [[nodiscard]] Resources work_out(const tekton::PipelineTask& task, const tekton::TaskOverride& changes,
                                   const Pod& anchor) const;

  const ProfileStore& profiles_;
  ByIdentities<2, const tekton::TaskDefinition*> definitions_;  // by namespace and reference
  ByIdentity<const Namespace*> namespaces_;
  sizing::LimitsByNamespace limits_;
  std::span<const Container> defaults_;
  ByIdentities<4, Resources> known_;  // by task, namespace, kind of run and sizing mode
  Resources overridden_;
};

}  // namespace stepdown
