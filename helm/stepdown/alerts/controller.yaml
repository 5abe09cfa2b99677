# One Prometheus may hold many clusters, under a label of any name. So no rule names the labels to keep: each drops only
# those of a replica. A rule that compares replicas must drop them all, and lists those that scrape jobs usually add.
# A real Cluster Autoscaler may export cluster_autoscaler_* too, so those series are matched to our leader.
groups:
  - name: stepdown-controller
    rules:
      # A cluster is known by its series of the last day.
      - alert: StepdownControllerDown
        expr: >-
          group without (instance, pod, pod_name, kubernetes_pod_name, k8s_pod_name, pod_template_hash,
            node, kubernetes_node, k8s_node_name, app_kubernetes_io_version, prometheus_replica)
            (last_over_time(stepdown_last_pass_timestamp_seconds[1d]))
          unless group without (instance, pod, pod_name, kubernetes_pod_name, k8s_pod_name, pod_template_hash,
            node, kubernetes_node, k8s_node_name, app_kubernetes_io_version, prometheus_replica)
            (stepdown_last_pass_timestamp_seconds)
          or absent_over_time(stepdown_last_pass_timestamp_seconds[1d])
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No controller replica is being scraped.
          description: If none is running, it adds and removes no node. Look at the controller's pods and their logs.

      - alert: StepdownNoPassCompleted
        expr: time() - stepdown_last_pass_timestamp_seconds > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The controller has completed no pass for {{ $value | humanizeDuration }}.
          description: It waits while a cache is unsynced or stale. Its log says which.

      # The range spans the longest pause of a crash loop, in which the series comes and goes.
      - alert: StepdownNoLeader
        expr: >-
          max without (instance, pod, pod_name, kubernetes_pod_name, k8s_pod_name, pod_template_hash,
            node, kubernetes_node, k8s_node_name, app_kubernetes_io_version, prometheus_replica)
            (max_over_time(stepdown_leader[6m])) == 0
        for: 7m
        labels: {severity: critical}
        annotations:
          summary: No controller replica leads.
          description: Another holder has the Lease, or the controller cannot write it. Its log says which.

      - alert: StepdownPausedTooLong
        expr: max without (instance, pod) (stepdown_paused) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The controller has been paused for over half an hour.
          description: It removes no node and holds no run. Take the annotation stepdown.dev/paused off its namespace.

      - alert: StepdownCloudViewStale
        expr: max without (instance, pod) (stepdown_cloud_view_age_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The node groups were last read {{ $value | humanizeDuration }} ago.
          description: Check the provider's credentials and quota. The controller's log has its replies.

      # Below --max-node-provision-time, at which the controller gives up and the wait starts again.
      - alert: StepdownScaleUpStuck
        expr: max without (instance, pod) (stepdown_scale_up_waiting_seconds) > 600
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Group {{ $labels.group }} has waited {{ $value | humanizeDuration }} for new nodes.
          description: Look for a quota, a shortage of the machine type, or instances that boot and never register.

      # A gated build waits in its queue, which is by design.
      - alert: StepdownBuildsWaiting
        expr: max without (instance, pod, group) (stepdown_longest_wait_seconds{cause!="gated"}) > 900
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A build has waited {{ $value | humanizeDuration }} for a node ({{ $labels.cause }}).
          description: Run kubectl stepdown status to see who waits and why.

      # Placing takes about a second, so a run that stays there has a gate that cannot be lifted.
      - alert: StepdownRunHeldTooLong
        expr: >-
          max without (instance, pod) (stepdown_longest_hold_seconds{cause="placing"}) > 60
          or max without (instance, pod) (stepdown_longest_hold_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A run has been held for {{ $value | humanizeDuration }} ({{ $labels.cause }}).
          description: Run kubectl stepdown status to see which and why. Pausing the controller lets every run go.

      # Here and below, 2.5 means three times: increase() extrapolates, and makes a little more than 2 of two.
      - alert: StepdownRunsLackRoom
        expr: sum without (instance, pod) (increase(stepdown_run_mishaps_total[30m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: Runs keep starting without the room that they need ({{ $labels.kind }}).
          description: Their tasks may queue or fail. An event on each pod gives the reason.

      - alert: StepdownGroupFull
        expr: sum without (instance, pod, cause) (stepdown_waiting_builds{cause="group_full"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Group {{ $labels.group }} is at its maximum, and {{ $value }} builds wait for it.
          description: Raise its maximum, or add a group that suits the same builds.

      - alert: StepdownScaleUpFailing
        expr: >-
          sum without (instance, pod) (
            increase(cluster_autoscaler_failed_scale_ups_total[35m]) and ignoring (reason) stepdown_leader == 1
          ) > 0
        for: 40m
        labels: {severity: warning}
        annotations:
          summary: Scale-ups keep failing ({{ $labels.reason }}).
          description: The status ConfigMap has each group's last error.

      - alert: StepdownClusterUnhealthy
        expr: cluster_autoscaler_cluster_safe_to_autoscale == 0 and stepdown_leader == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Too many nodes are unready, so scaling has stopped in both directions.
          description: It resumes when they recover or are deleted.

      - alert: StepdownRemovalsFailing
        expr: sum without (instance, pod, result) (increase(stepdown_removals_total{result="failed"}[30m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: Removals of nodes keep failing.
          description: The nodes stay in service. Their ScaleDownFailed events give the reason.

      - alert: StepdownUnregisteredInstanceKept
        expr: max without (instance, pod) (stepdown_unregistered_instances_kept) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Group {{ $labels.group }} has instances that never became nodes ({{ $labels.reason }}).
          description: It is not certain that they are dead, so they stay and cost money. Run kubectl stepdown plan.

      - alert: StepdownBuildLost
        expr: sum without (instance, pod) (increase(stepdown_builds_lost_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A build was lost with its node.
          description: The node had been unready for --scale-down-unready-time. An event names the build.

      - alert: StepdownBuildsDisrupted
        expr: sum without (instance, pod, cause) (increase(stepdown_builds_disrupted_total[1h])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: About {{ $value | printf "%.0f" }} builds were evicted, preempted, refused or lost with a node in an hour.
          description: The dashboard shows the causes, and BuildDisrupted events name the builds.

      - alert: StepdownSizingHarmsBuilds
        expr: sum without (instance, pod, reason) (increase(stepdown_sizing_builds_harmed_total[1h])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: About {{ $value | printf "%.0f" }} builds were OOM-killed or evicted in an hour, after sizing had lowered their memory.
          description: SizedBuildHarmed events name them. To stop sizing a namespace, annotate it stepdown.dev/sizing=off.

      - alert: StepdownBuildOverdue
        expr: max without (instance, pod) (stepdown_overdue_build_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The build {{ $labels.build }} has held node {{ $labels.node }} for {{ $value | humanizeDuration }}.
          description: It is older than --max-build-age, and stepdown will not evict it. Delete it if it hangs.

      - alert: StepdownNodeRetiringTooLong
        expr: max without (instance, pod) (stepdown_retiring_seconds) > 4 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} has been retiring for {{ $value | humanizeDuration }}.
          description: A hung build or an idle runner may hold it. Run kubectl stepdown explain node {{ $labels.node }}.
