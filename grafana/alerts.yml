# Every endpoint reports the whole installation, so these take `max` over instances, never `sum`.
# Route them by some way other than Handbell.
groups:
  - name: handbell
    rules:
      - alert: HandbellHqFailure
        # The first half needs no earlier sample. The second catches an older failure that happened
        # while nothing was being scraped.
        expr: |
          time() - max(max_over_time(handbell_last_hq_failure_timestamp_seconds[15m]) > 0) < 15 * 60
          or
          max(handbell_last_hq_failure_timestamp_seconds)
            > max(max_over_time(handbell_last_hq_failure_timestamp_seconds[7d] offset 15m))
        labels: {severity: critical}
        annotations:
          summary: A message to HQ failed, expired or was skipped.
          runbook: docs/runbook.md#handbellhqfailure

      - alert: HandbellNoWorker
        expr: absent(handbell_database_up) or max(handbell_workers) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is reporting.
          runbook: docs/runbook.md#handbellnoworker

      # These two are each endpoint's own view, and one worker that is cut off is enough.
      - alert: HandbellDatabaseDown
        expr: min(handbell_database_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A worker cannot read the database.
          runbook: docs/runbook.md#handbelldatabasedown

      - alert: HandbellBrokerDown
        expr: min(handbell_broker_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A worker cannot reach the broker.
          runbook: docs/runbook.md#handbellbrokerdown

      - alert: HandbellConnectionHeld
        expr: max by (channel) (handbell_held_connections) > 0
        for: 2m
        labels:
          # On slack the credentials are one tenant's. Elsewhere the whole channel has stopped.
          severity: '{{ if eq $labels.channel "slack" }}warning{{ else }}critical{{ end }}'
        annotations:
          summary: A connection on {{ $labels.channel }} is held.
          runbook: docs/runbook.md#handbellconnectionheld

      - alert: HandbellDueWorkOld
        expr: max by (channel) (handbell_oldest_due_seconds) > 10 * 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Due work on {{ $labels.channel }} has waited for over 10 minutes.
          runbook: docs/runbook.md#handbelldueworkold

      - alert: HandbellAmbiguousForLong
        expr: max by (channel) (handbell_oldest_ambiguous_seconds) > 15 * 60
        labels: {severity: warning}
        annotations:
          summary: A delivery on {{ $labels.channel }} has been in doubt for over 15 minutes.
          runbook: docs/runbook.md#handbellambiguousforlong

      - alert: HandbellDeadLetters
        expr: max by (queue) (handbell_dead_letters) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.queue }} queue has dead letters.
          runbook: docs/runbook.md#handbelldeadletters

      - alert: HandbellSweepStalled
        expr: time() - max(handbell_last_sweep_timestamp_seconds) > 5 * 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: No sweep has finished for over 5 minutes.
          runbook: docs/runbook.md#handbellsweepstalled
