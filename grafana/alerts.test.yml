# promtool test rules grafana/alerts.test.yml
# Samples are a minute apart, and time() starts at 0. A check with no exp_alerts expects quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an HQ failure fires once for all instances, and clears after 15 minutes
    interval: 1m
    input_series:
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="a"}', values: 0x4 290x30}
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="b"}', values: 0x4 290x30}
    alert_rule_test:
      - {alertname: HandbellHqFailure, eval_time: 4m}
      - alertname: HandbellHqFailure
        eval_time: 5m
        exp_alerts: &hq_failure
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A message to HQ failed, expired or was skipped.
              runbook: docs/runbook.md#handbellhqfailure
      - {alertname: HandbellHqFailure, eval_time: 21m}

  - name: an HQ failure fires from the first sample ever, and outlives the worker
    interval: 1m
    input_series:
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="a"}', values: _x60 3590 stale}
    alert_rule_test:
      - {alertname: HandbellHqFailure, eval_time: 60m, exp_alerts: *hq_failure}
      - {alertname: HandbellHqFailure, eval_time: 70m, exp_alerts: *hq_failure}

  - name: an HQ failure early in a long outage fires when a new worker comes up
    interval: 1m
    input_series:
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="a"}', values: 0x4 stale}
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="b"}', values: _x60 400x30}
    alert_rule_test:
      - {alertname: HandbellHqFailure, eval_time: 60m, exp_alerts: *hq_failure}
      - {alertname: HandbellHqFailure, eval_time: 76m}

  - name: a restart does not bring back an old HQ failure
    interval: 1m
    input_series:
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="a"}', values: 0 30x30 stale}
      - {series: 'handbell_last_hq_failure_timestamp_seconds{instance="b"}', values: _x60 30x5}
    alert_rule_test:
      - {alertname: HandbellHqFailure, eval_time: 61m}

  - name: replacing a worker is quiet, and losing the last one fires
    interval: 1m
    input_series:
      - {series: 'handbell_database_up{instance="a"}', values: 1x4 stale}
      - {series: 'handbell_database_up{instance="b"}', values: _x6 1x4 stale}
    alert_rule_test:
      - {alertname: HandbellNoWorker, eval_time: 5m}
      - {alertname: HandbellNoWorker, eval_time: 7m}
      - alertname: HandbellNoWorker
        eval_time: 13m
        exp_alerts: &no_worker
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker is reporting.
              runbook: docs/runbook.md#handbellnoworker

  - name: an endpoint that answers while no heartbeat is written counts as no worker
    interval: 1m
    input_series:
      - {series: 'handbell_database_up{instance="a"}', values: 1x10}
      - {series: 'handbell_workers{instance="a"}', values: 1x4 0x5}
    alert_rule_test:
      - {alertname: HandbellNoWorker, eval_time: 4m}
      - {alertname: HandbellNoWorker, eval_time: 7m, exp_alerts: *no_worker}

  - name: one missed scrape of a server is quiet, and one worker staying cut off fires
    interval: 1m
    input_series:
      - {series: 'handbell_database_up{instance="a"}', values: 1 0 1 1 0x5}
      - {series: 'handbell_database_up{instance="b"}', values: 1x9}
      - {series: 'handbell_broker_up{instance="a"}', values: 1 0 1 1 0x5}
      - {series: 'handbell_broker_up{instance="b"}', values: 1x9}
    alert_rule_test:
      - {alertname: HandbellDatabaseDown, eval_time: 1m}
      - {alertname: HandbellBrokerDown, eval_time: 1m}
      - {alertname: HandbellNoWorker, eval_time: 9m}
      - alertname: HandbellDatabaseDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A worker cannot write to the database.
              runbook: docs/runbook.md#handbelldatabasedown
      - alertname: HandbellBrokerDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A worker cannot publish to the broker.
              runbook: docs/runbook.md#handbellbrokerdown

  - name: a hold that a probe soon lifts is quiet, and a lasting one fires
    interval: 1m
    input_series:
      - {series: 'handbell_held_connections{channel="hq",instance="a"}', values: 0 1 1 0 1x5}
      - {series: 'handbell_held_connections{channel="hq",instance="b"}', values: 0 1 1 0 1x5}
      - {series: 'handbell_held_connections{channel="slack",instance="a"}', values: 0x3 2x5}
      - {series: 'handbell_held_connections{channel="text",instance="a"}', values: 0x9}
    alert_rule_test:
      - {alertname: HandbellConnectionHeld, eval_time: 2m}
      - alertname: HandbellConnectionHeld
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, channel: hq}
            exp_annotations:
              summary: A connection on hq is held.
              runbook: docs/runbook.md#handbellconnectionheld
          - exp_labels: {severity: warning, channel: slack}
            exp_annotations:
              summary: A connection on slack is held.
              runbook: docs/runbook.md#handbellconnectionheld

  - name: ages fire past their limits, and are not added up over instances
    interval: 1m
    input_series:
      - {series: 'handbell_oldest_due_by_priority_seconds{channel="text",priority="normal",instance="a"}', values: 0+60x20}
      - {series: 'handbell_oldest_due_by_priority_seconds{channel="text",priority="normal",instance="b"}', values: 0+60x20}
      - {series: 'handbell_oldest_ambiguous_seconds{channel="text",instance="a"}', values: 0+60x20}
      - {series: 'handbell_oldest_ambiguous_seconds{channel="text",instance="b"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: HandbellDueWorkOld, eval_time: 12m}
      - alertname: HandbellDueWorkOld
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, channel: text}
            exp_annotations:
              summary: Due work on text has waited for over 10 minutes.
              runbook: docs/runbook.md#handbelldueworkold
      - {alertname: HandbellAmbiguousForLong, eval_time: 15m}
      - alertname: HandbellAmbiguousForLong
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, channel: text}
            exp_annotations:
              summary: A delivery on text has been in doubt for over 15 minutes.
              runbook: docs/runbook.md#handbellambiguousforlong

  - name: dead letters fire until they are dealt with
    interval: 1m
    input_series:
      - {series: 'handbell_dead_letters{queue="chat",instance="a"}', values: 0 0 1x4 0x2}
      - {series: 'handbell_dead_letters{queue="text",instance="a"}', values: 0x9}
    alert_rule_test:
      - {alertname: HandbellDeadLetters, eval_time: 1m}
      - alertname: HandbellDeadLetters
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, queue: chat}
            exp_annotations:
              summary: The chat queue has dead letters.
              runbook: docs/runbook.md#handbelldeadletters
      - {alertname: HandbellDeadLetters, eval_time: 7m}

  - name: exhausted mail fires until it is dealt with
    interval: 1m
    input_series:
      - {series: 'handbell_exhausted_deliveries{queue="mail",instance="a"}', values: 0 0 1x4 0x2}
      - {series: 'handbell_exhausted_deliveries{queue="mail",instance="b"}', values: 0 0 1x4 0x2}
    alert_rule_test:
      - {alertname: HandbellMailExhausted, eval_time: 1m}
      - alertname: HandbellMailExhausted
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, queue: mail}
            exp_annotations:
              summary: A mail has used up its attempts.
              runbook: docs/runbook.md#handbellmailexhausted
      - {alertname: HandbellMailExhausted, eval_time: 7m}

  - name: a sweep that keeps time is quiet, and one that stops fires
    interval: 1m
    input_series:
      - {series: 'handbell_last_sweep_timestamp_seconds{instance="a"}', values: 0+60x10 600x10}
    alert_rule_test:
      - {alertname: HandbellSweepStalled, eval_time: 15m}
      - alertname: HandbellSweepStalled
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No sweep has finished for over 5 minutes.
              runbook: docs/runbook.md#handbellsweepstalled

  - name: a stalled loop fires whether a heartbeat or its own endpoint reports it
    interval: 1m
    input_series:
      - {series: 'handbell_stalled_workers{instance="a"}', values: 0 0 1 1 0 0 stale}
      - {series: 'handbell_stalled_loops{instance="a"}', values: 0 0 0 0 0 0 2 2}
      - {series: 'handbell_stalled_loops{instance="b"}', values: 0x7}
    alert_rule_test:
      - {alertname: HandbellWorkerStalled, eval_time: 1m}
      - alertname: HandbellWorkerStalled
        eval_time: 2m
        exp_alerts: &stalled
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A loop of a worker has made no progress for a minute.
              runbook: docs/runbook.md#handbellworkerstalled
      - {alertname: HandbellWorkerStalled, eval_time: 5m}
      - {alertname: HandbellWorkerStalled, eval_time: 7m, exp_alerts: *stalled}

  - name: a restore fires at once, until it is settled
    interval: 1m
    input_series:
      - {series: 'handbell_restored{instance="a"}', values: 0 1 1 0}
      - {series: 'handbell_restored{instance="b"}', values: 0 1 1 0}
    alert_rule_test:
      - alertname: HandbellRestored
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The database was restored, and messages are kept back until `handbell restored`.
              runbook: docs/runbook.md#handbellrestored
      - {alertname: HandbellRestored, eval_time: 3m}

  - name: a high share of failures fires, and a small share or a handful does not
    interval: 1m
    input_series:
      # Every text is accepted, and every receipt then fails it.
      - {series: 'handbell_deliveries_total{instance="a",channel="text",status="failed"}', values: 0x20 2+2x20}
      - {series: 'handbell_deliveries_total{instance="b",channel="text",status="failed"}', values: 0x20 2+2x20}
      - {series: 'handbell_attempts_total{instance="a",channel="text",outcome="accepted"}', values: 0+2x41}
      - {series: 'handbell_attempts_total{instance="b",channel="text",outcome="accepted"}', values: 0+2x41}
      # One post in ten is refused.
      - {series: 'handbell_deliveries_total{instance="a",channel="slack",status="failed"}', values: 0+10x41}
      - {series: 'handbell_attempts_total{instance="a",channel="slack",outcome="refused"}', values: 0+10x41}
      - {series: 'handbell_attempts_total{instance="a",channel="slack",outcome="accepted"}', values: 0+90x41}
      # The only post is refused.
      - {series: 'handbell_deliveries_total{instance="a",channel="hq",status="failed"}', values: 0x25 1x15}
      - {series: 'handbell_attempts_total{instance="a",channel="hq",outcome="refused"}', values: 0x25 1x15}
    alert_rule_test:
      - {alertname: HandbellFailureShareHigh, eval_time: 20m}
      - alertname: HandbellFailureShareHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, channel: text}
            exp_annotations:
              summary: Over a quarter of the messages on text are failing.
              runbook: docs/runbook.md#handbellfailuresharehigh

  - name: one receipt that blames the sender fires with its code, for an hour
    interval: 1m
    input_series:
      - {series: 'handbell_last_sender_fault_timestamp_seconds{instance="a",channel="text",code="30034"}', values: _x5 290x70}
      - {series: 'handbell_last_sender_fault_timestamp_seconds{instance="b",channel="text",code="30034"}', values: _x5 290x70}
    alert_rule_test:
      - {alertname: HandbellSenderAtFault, eval_time: 4m}
      - alertname: HandbellSenderAtFault
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, channel: text, code: "30034"}
            exp_annotations:
              summary: A receipt on text blames the account or the sender, with code 30034.
              runbook: docs/runbook.md#handbellsenderatfault
      - {alertname: HandbellSenderAtFault, eval_time: 66m}

  - name: bulk that moves fires nothing however old it is, and bulk that stops fires
    interval: 1m
    input_series:
      - {series: 'handbell_oldest_due_by_priority_seconds{channel="email",priority="bulk",instance="a"}', values: 0+60x70}
      - {series: 'handbell_sends_total{channel="email",priority="bulk",instance="a"}', values: 0+1x40 40x30}
      - {series: 'handbell_sends_total{channel="email",priority="normal",instance="a"}', values: 0+9x70}
      - {series: 'handbell_sends_total{channel="text",priority="bulk",instance="a"}', values: 0+9x70}
    alert_rule_test:
      - {alertname: HandbellDueWorkOld, eval_time: 40m}
      - {alertname: HandbellBulkStalled, eval_time: 50m}
      - alertname: HandbellBulkStalled
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, channel: email}
            exp_annotations:
              summary: Bulk work on email is due, and none has gone for 15 minutes.
              runbook: docs/runbook.md#handbellbulkstalled

  - name: a tenant at its daily limit fires until the day ends
    interval: 1m
    input_series:
      - {series: 'handbell_tenants_at_daily_limit{instance="a"}', values: 0 0 1x4 0x2}
    alert_rule_test:
      - {alertname: HandbellDailyLimitMet, eval_time: 1m}
      - alertname: HandbellDailyLimitMet
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A tenant has met its daily limit for texts.
              runbook: docs/runbook.md#handbelldailylimitmet
      - {alertname: HandbellDailyLimitMet, eval_time: 8m}

  - name: a webhook that falls behind fires until it has caught up
    interval: 1m
    input_series:
      - {series: 'handbell_webhook_lag_seconds{webhook="app",instance="a"}', values: 0+60x20 0x5}
      - {series: 'handbell_webhook_lag_seconds{webhook="app",instance="b"}', values: 0+60x20 0x5}
      - {series: 'handbell_webhook_lag_seconds{webhook="other",instance="a"}', values: 1x25}
    alert_rule_test:
      - {alertname: HandbellWebhookBehind, eval_time: 14m}
      - alertname: HandbellWebhookBehind
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, webhook: app}
            exp_annotations:
              summary: The webhook app has an event that is over 10 minutes late.
              runbook: docs/runbook.md#handbellwebhookbehind
      - {alertname: HandbellWebhookBehind, eval_time: 23m}
