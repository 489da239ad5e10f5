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

      - alert: HandbellWorkerStalled
        # The second half is an endpoint's own view, which needs no heartbeat and no database.
        expr: max(handbell_stalled_workers) > 0 or max(handbell_stalled_loops) > 0
        labels: {severity: critical}
        annotations:
          summary: A loop of a worker has made no progress for a minute.
          runbook: docs/runbook.md#handbellworkerstalled

      - alert: HandbellRestored
        expr: max(handbell_restored) > 0
        labels: {severity: critical}
        annotations:
          summary: The database was restored, and messages are kept back until `handbell restored`.
          runbook: docs/runbook.md#handbellrestored

      # These two are each endpoint's own view, and one worker that is cut off is enough.
      - alert: HandbellDatabaseDown
        expr: min(handbell_database_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A worker cannot write to the database.
          runbook: docs/runbook.md#handbelldatabasedown

      - alert: HandbellBrokerDown
        expr: min(handbell_broker_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A worker cannot publish to the broker.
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

      - alert: HandbellFailureShareHigh
        # A text or a mail counts under `sent` and again at its receipt, so attempts give the whole.
        expr: |
          max by (channel) (increase(handbell_deliveries_total{status="failed"}[15m])) >= 10
          and
          max by (channel) (increase(handbell_deliveries_total{status="failed"}[15m]))
            > 0.25 * sum by (channel) (max by (channel, outcome) (
              increase(handbell_attempts_total{outcome=~"accepted|refused"}[15m])))
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the messages on {{ $labels.channel }} are failing.
          runbook: docs/runbook.md#handbellfailuresharehigh

      - alert: HandbellSenderAtFault
        expr: time() - max by (channel, code) (handbell_last_sender_fault_timestamp_seconds > 0) < 60 * 60
        labels: {severity: critical}
        annotations:
          summary: A receipt on {{ $labels.channel }} blames the account or the sender, with code {{ $labels.code }}.
          runbook: docs/runbook.md#handbellsenderatfault

      - alert: HandbellDueWorkOld
        expr: max by (channel) (handbell_oldest_due_by_priority_seconds{priority!="bulk"}) > 10 * 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Due work on {{ $labels.channel }} has waited for over 10 minutes.
          runbook: docs/runbook.md#handbelldueworkold

      - alert: HandbellBulkStalled
        # Bulk may wait for hours, as long as some of it goes.
        expr: |
          max by (channel) (handbell_oldest_due_by_priority_seconds{priority="bulk"}) > 15 * 60
          unless
          max by (channel) (increase(handbell_sends_total{priority="bulk"}[15m])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Bulk work on {{ $labels.channel }} is due, and none has gone for 15 minutes.
          runbook: docs/runbook.md#handbellbulkstalled

      - alert: HandbellDailyLimitMet
        expr: max(handbell_tenants_at_daily_limit) > 0
        labels: {severity: warning}
        annotations:
          summary: A tenant has met its daily limit for texts.
          runbook: docs/runbook.md#handbelldailylimitmet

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

      - alert: HandbellMailExhausted
        # Mail goes through no broker, so it leaves no dead letter.
        expr: max by (queue) (handbell_exhausted_deliveries) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A mail has used up its attempts.
          runbook: docs/runbook.md#handbellmailexhausted

      - alert: HandbellSweepStalled
        expr: time() - max(handbell_last_sweep_timestamp_seconds) > 5 * 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: No sweep has finished for over 5 minutes.
          runbook: docs/runbook.md#handbellsweepstalled

      - alert: HandbellWebhookBehind
        expr: max by (webhook) (handbell_webhook_lag_seconds) > 10 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The webhook {{ $labels.webhook }} has an event that is over 10 minutes late.
          runbook: docs/runbook.md#handbellwebhookbehind
