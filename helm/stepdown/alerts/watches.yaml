groups:
  - name: stepdown-watches
    rules:
      - alert: StepdownWatchStale
        expr: stepdown_watch_staleness_seconds > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The watch of {{ $labels.resource }} has been broken for {{ $value | humanizeDuration }}.
          description: The controller decides nothing meanwhile, and the webhook uses what it last saw. The log says why.
