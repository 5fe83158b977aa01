rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a process that stays down
    interval: 1m
    input_series:
      - { series: 'up{job="meterline", instance="a"}', values: 1 0 1 0x5 }
      - { series: 'up{job="other", instance="b"}', values: 0x8 }
    alert_rule_test:
      - { eval_time: 1m, alertname: MeterlineDown, exp_alerts: [] }
      - eval_time: 6m
        alertname: MeterlineDown
        exp_alerts:
          - exp_labels: { job: meterline, instance: a, severity: critical }
            exp_annotations: { summary: "a does not answer, or cannot reach its database" }

  - name: a log that no process can read
    interval: 1m
    input_series:
      - { series: 'meterline_log_up{environment="live", instance="a"}', values: 0x10 }
      - { series: 'meterline_log_up{environment="live", instance="b"}', values: 1x4 0x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: MeterlineLogDown, exp_alerts: [] }
      - eval_time: 8m
        alertname: MeterlineLogDown
        exp_alerts:
          - exp_labels: { environment: live, severity: critical }
            exp_annotations: { summary: "The usage topic cannot be read" }

  - name: a stopped lane fires once, however many processes report it
    interval: 1m
    input_series:
      - { series: 'meterline_lane_stopped{environment="live", instance="a", lane="0"}', values: 0x5 }
      - { series: 'meterline_lane_stopped{environment="live", instance="a", lane="1"}', values: 0 1x4 }
      - { series: 'meterline_lane_stopped{environment="live", instance="b", lane="1"}', values: 0 1x4 }
    alert_rule_test:
      - eval_time: 3m
        alertname: MeterlineLaneStopped
        exp_alerts:
          - exp_labels: { environment: live, severity: critical, lane: "1" }
            exp_annotations: { summary: "Lane 1 has stopped; /health says why" }

  - name: a source that falls behind, beside one that keeps up
    interval: 1m
    input_series:
      - { series: 'meterline_source_lag_seconds{environment="live", source="gateway"}', values: 0+60x15 }
      - { series: 'meterline_source_lag_seconds{environment="live", source="jobs"}', values: 2x15 }
    alert_rule_test:
      - { eval_time: 8m, alertname: MeterlineSourceLagging, exp_alerts: [] }
      - eval_time: 12m
        alertname: MeterlineSourceLagging
        exp_alerts:
          - exp_labels: { environment: live, severity: warning, source: gateway }
            exp_annotations: { summary: "Records of the source gateway wait over five minutes to be read" }

  - name: a topic that is deleted
    interval: 1m
    input_series:
      - { series: 'meterline_topic_faults{environment="live"}', values: 0 0 1x3 }
    alert_rule_test:
      - { eval_time: 1m, alertname: MeterlineTopicUnsafe, exp_alerts: [] }
      - eval_time: 4m
        alertname: MeterlineTopicUnsafe
        exp_alerts:
          - exp_labels: { environment: live, severity: critical }
            exp_annotations: { summary: "A topic is missing, or has a setting that can lose records; /health names it" }

  - name: a replay that nobody runs, and the invoices that it holds
    interval: 1m
    input_series:
      - { series: 'meterline_replay_wait_seconds{environment="live"}', values: 0+60x70 }
      - { series: 'meterline_due_invoices{environment="live"}', values: 3x70 }
    alert_rule_test:
      - { eval_time: 50m, alertname: MeterlineReplayStuck, exp_alerts: [] }
      - { eval_time: 50m, alertname: MeterlineInvoicesWaiting, exp_alerts: [] }
      - eval_time: 65m
        alertname: MeterlineReplayStuck
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations:
              summary: "A replay or a void has held invoices for an hour; `meterline replay status` lists it"
      - eval_time: 65m
        alertname: MeterlineInvoicesWaiting
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "Invoices have been due for an hour; /health says why they wait" }

  - name: lag that grows
    interval: 1m
    input_series:
      - { series: 'meterline_lag_seconds{environment="live", lane="0"}', values: 0+60x1445 }
    alert_rule_test:
      - { eval_time: 8m, alertname: MeterlineLagging, exp_alerts: [] }
      - eval_time: 12m
        alertname: MeterlineLagging
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "Usage waits over five minutes to be rated and stored" }
      - { eval_time: 23h, alertname: MeterlineLagNearRetention, exp_alerts: [] }
      - eval_time: 24h2m
        alertname: MeterlineLagNearRetention
        exp_alerts:
          - exp_labels: { environment: live, severity: critical }
            exp_annotations: { summary: "Usage has waited a day, and is lost if the topic's retention passes it" }

  - name: an outbox that is stuck, beside a busy one and an idle one
    interval: 1m
    input_series:
      - { series: 'meterline_outbox_facts{environment="live", lane="0"}', values: 0 7x20 }
      - {
          series: 'meterline_outbox_facts{environment="live", lane="1"}',
          values: 900+100x5 800+100x5 700+100x5 600+100x5,
        }
      - { series: 'meterline_outbox_facts{environment="live", lane="2"}', values: 0x21 }
    alert_rule_test:
      - { eval_time: 10m, alertname: MeterlineOutboxStuck, exp_alerts: [] }
      - eval_time: 20m
        alertname: MeterlineOutboxStuck
        exp_alerts:
          - exp_labels: { environment: live, severity: warning, lane: "0" }
            exp_annotations: { summary: "The facts of lane 0 are not being published and stored" }

  - name: batches that become slow, beside an idle lane
    interval: 1m
    input_series:
      - { series: 'meterline_batches_total{environment="live", lane="0"}', values: 0+6x40 }
      - { series: 'meterline_batch_seconds_total{environment="live", lane="0"}', values: 0+6x19 174+60x20 }
      - { series: 'meterline_batches_total{environment="live", lane="1"}', values: 5x40 }
      - { series: 'meterline_batch_seconds_total{environment="live", lane="1"}', values: 1x40 }
    alert_rule_test:
      - { eval_time: 19m, alertname: MeterlineSlowBatches, exp_alerts: [] }
      - eval_time: 40m
        alertname: MeterlineSlowBatches
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "The rater's batches take over five seconds" }

  - name: rejected records count, and duplicates do not
    interval: 1m
    input_series:
      - { series: 'meterline_verdicts_total{environment="live", lane="0", status="rated"}', values: 0+1000x60 }
      - { series: 'meterline_verdicts_total{environment="live", lane="0", status="duplicate"}', values: 0+500x60 }
      - {
          series: 'meterline_verdicts_total{environment="live", lane="0", status="rejected"}',
          values: 0+5x29 245+100x30,
        }
    alert_rule_test:
      - { eval_time: 29m, alertname: MeterlineUsageNotBilled, exp_alerts: [] }
      - eval_time: 60m
        alertname: MeterlineUsageNotBilled
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "Over 1% of records are rejected or unrated" }

  - name: one more record that cannot be read, and not the old ones
    interval: 1m
    input_series:
      - { series: 'meterline_unread_records{environment="live", reason="unknownSchema"}', values: 3 3 4 }
    alert_rule_test:
      - { eval_time: 1m, alertname: MeterlineRecordsUnread, exp_alerts: [] }
      - eval_time: 2m
        alertname: MeterlineRecordsUnread
        exp_alerts:
          - exp_labels: { environment: live, reason: unknownSchema, severity: warning }
            exp_annotations:
              summary: Records could not be read, so an invoice may be short; `GET /events?status=rejected` says why

  - name: an account set aside
    interval: 1m
    input_series:
      - { series: 'meterline_set_aside_accounts{environment="live"}', values: 0 0 1 }
    alert_rule_test:
      - { eval_time: 1m, alertname: MeterlineAccountSetAside, exp_alerts: [] }
      - eval_time: 2m
        alertname: MeterlineAccountSetAside
        exp_alerts:
          - exp_labels: { environment: live, severity: critical }
            exp_annotations: { summary: "An account cannot be rated; `meterline lanes list` names it" }

  - name: a webhook that has failed, and not one that waits
    interval: 1m
    input_series:
      - { series: 'meterline_webhook_deliveries{environment="live", status="pending"}', values: 3 3 2 }
      - { series: 'meterline_webhook_deliveries{environment="live", status="failed"}', values: 0 0 1 }
    alert_rule_test:
      - { eval_time: 1m, alertname: MeterlineWebhooksFailed, exp_alerts: [] }
      - eval_time: 2m
        alertname: MeterlineWebhooksFailed
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "A webhook has used up its attempts" }

  - name: invoices that Stripe has lacked for hours
    interval: 1m
    input_series:
      - { series: 'meterline_stripe_pushes{environment="live", status="refused"}', values: 0x9 1x400 }
    alert_rule_test:
      - { eval_time: 6h, alertname: MeterlineStripeBehind, exp_alerts: [] }
      - eval_time: 375m
        alertname: MeterlineStripeBehind
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "Stripe lacks some invoices; `GET /stripe/pushes` says why" }

  - name: a lease that is never returned
    interval: 1m
    input_series:
      - { series: 'meterline_open_leases{environment="live", state="active"}', values: 4x90 }
      - { series: 'meterline_open_leases{environment="live", state="overdue"}', values: 0x19 1x70 }
    alert_rule_test:
      - { eval_time: 70m, alertname: MeterlineLeasesOverdue, exp_alerts: [] }
      - eval_time: 85m
        alertname: MeterlineLeasesOverdue
        exp_alerts:
          - exp_labels: { environment: live, severity: warning }
            exp_annotations: { summary: "A silent node still holds part of a customer's allowance" }

  - name: a source that has stopped
    interval: 1m
    input_series:
      - { series: 'meterline_stopped_sources{environment="live"}', values: 0 0 1x3 }
    alert_rule_test:
      - { eval_time: 2m, alertname: MeterlineSourceStopped, exp_alerts: [] }
      - eval_time: 4m
        alertname: MeterlineSourceStopped
        exp_alerts:
          - exp_labels: { environment: live, severity: critical }
            exp_annotations: { summary: "A source has stopped; /health names it" }
