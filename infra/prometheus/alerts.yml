# Every process reports the whole environment's figures, so each rule takes the greatest and never a sum of processes.
groups:
  - name: meterline
    rules:
      - alert: MeterlineDown
        expr: up{job="meterline"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or cannot reach its database"

      - alert: MeterlineLogDown
        expr: max by (environment) (meterline_log_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The usage topic cannot be read

      - alert: MeterlineLaneStopped
        expr: max by (environment, lane) (meterline_lane_stopped) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Lane {{ $labels.lane }} has stopped; /health says why"

      - alert: MeterlineSourceStopped
        expr: max by (environment) (meterline_stopped_sources) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A source has stopped; /health names it

      - alert: MeterlineSourceLagging
        expr: max by (environment, source) (meterline_source_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Records of the source {{ $labels.source }} wait over five minutes to be read"

      - alert: MeterlineTopicUnsafe
        expr: max by (environment) (meterline_topic_faults) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A topic is missing, or has a setting that can lose records; /health names it

      - alert: MeterlineReplayStuck
        expr: max by (environment) (meterline_replay_wait_seconds) > 3600
        labels: { severity: warning }
        annotations:
          summary: A replay or a void has held invoices for an hour; `meterline replay status` lists it

      - alert: MeterlineInvoicesWaiting
        expr: max by (environment) (meterline_due_invoices) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Invoices have been due for an hour; /health says why they wait

      - alert: MeterlineLagging
        expr: max by (environment) (meterline_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Usage waits over five minutes to be rated and stored

      - alert: MeterlineLagNearRetention
        expr: max by (environment) (meterline_lag_seconds) > 86400
        labels: { severity: critical }
        annotations:
          summary: Usage has waited a day, and is lost if the topic's retention passes it

      # A busy outbox is never empty, so depth alone says little: the rule looks for one that does not shrink.
      - alert: MeterlineOutboxStuck
        expr: |
          max by (environment, lane) (
            min_over_time(meterline_outbox_facts[10m]) > 0 and resets(meterline_outbox_facts[10m]) == 0
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The facts of lane {{ $labels.lane }} are not being published and stored"

      - alert: MeterlineSlowBatches
        expr: |
          max by (environment) (rate(meterline_batch_seconds_total[5m]) / rate(meterline_batches_total[5m])) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The rater's batches take over five seconds

      - alert: MeterlineUsageNotBilled
        expr: |
          sum by (environment) (
            max by (environment, lane, status) (rate(meterline_verdicts_total{status=~"rejected|unrated"}[15m]))
          ) / sum by (environment) (max by (environment, lane, status) (rate(meterline_verdicts_total[15m]))) > 0.01
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of records are rejected or unrated

      - alert: MeterlineRecordsUnread
        expr: max by (environment, reason) (delta(meterline_unread_records[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: Records could not be read, so an invoice may be short; `GET /events?status=rejected` says why

      - alert: MeterlineAccountSetAside
        expr: max by (environment) (meterline_set_aside_accounts) > 0
        labels: { severity: critical }
        annotations:
          summary: An account cannot be rated; `meterline lanes list` names it

      - alert: MeterlineLeasesOverdue
        expr: max by (environment) (meterline_open_leases{state="overdue"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: A silent node still holds part of a customer's allowance

      - alert: MeterlineWebhooksFailed
        expr: max by (environment) (meterline_webhook_deliveries{status="failed"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A webhook has used up its attempts

      - alert: MeterlineStripeBehind
        expr: max by (environment) (meterline_stripe_pushes) > 0
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: Stripe lacks some invoices; `GET /stripe/pushes` says why
