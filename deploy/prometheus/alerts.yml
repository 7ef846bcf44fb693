# For one Belfry. Each alert has a section of the same name in docs/runbook.md.
groups:
  - name: belfry
    rules:
      - alert: BelfryRelaySilent
        expr: min by (outbox, outbox_id) (belfry_relay_heartbeat_age_seconds) > 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No relay serves the outbox {{ $labels.outbox }}."
          runbook: docs/runbook.md#belfryrelaysilent

      - alert: BelfryOutboxStuck
        expr: max by (outbox, outbox_id) (belfry_outbox_oldest_age_seconds) > 120
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Events have waited in the outbox {{ $labels.outbox }} for over two minutes."
          runbook: docs/runbook.md#belfryoutboxstuck

      - alert: BelfryNoWriter
        expr: absent(belfry_commit_to_inbox_seconds_count)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No writer is being scraped."
          runbook: docs/runbook.md#belfrynowriter

      - alert: BelfryDependencyDown
        expr: absent(belfry_consumer_lag)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No service can read both PostgreSQL and the consumer."
          runbook: docs/runbook.md#belfrydependencydown

      - alert: BelfryConsumerLag
        expr: max(belfry_consumer_lag) > 10000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The writers are far behind the stream."
          runbook: docs/runbook.md#belfryconsumerlag

      - alert: BelfryAcksStuck
        expr: max(belfry_consumer_ack_pending) > 0 unless sum(rate(belfry_events_total[2m])) > 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: "Messages are unacknowledged, and no writer settles any."
          runbook: docs/runbook.md#belfryacksstuck

      - alert: BelfrySlowDelivery
        expr: histogram_quantile(0.99, sum by (le) (rate(belfry_commit_to_inbox_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Events take seconds to reach an inbox."
          runbook: docs/runbook.md#belfryslowdelivery

      - alert: BelfryDeadLetters
        expr: max(belfry_dead_letters) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Dead letters wait to be replayed or discarded."
          runbook: docs/runbook.md#belfrydeadletters

      - alert: BelfryEventsRepublished
        expr: sum by (cause) (increase(belfry_relay_republished_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "NATS lost events, and a relay published them again."
          runbook: docs/runbook.md#belfryeventsrepublished

      - alert: BelfryApiErrors
        expr: >-
          sum(rate(belfry_http_request_duration_seconds_count{status=~"5.."}[5m]))
          / sum(rate(belfry_http_request_duration_seconds_count[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 2% of API requests fail."
          runbook: docs/runbook.md#belfryapierrors

      - alert: BelfryApiSlow
        expr: histogram_quantile(0.99, sum by (le, route) (rate(belfry_http_request_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.route }} takes over a second."
          runbook: docs/runbook.md#belfryapislow

      - alert: BelfryNoApi
        expr: absent(belfry_access_checks_total)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No query-api is being scraped."
          runbook: docs/runbook.md#belfrynoapi

      - alert: BelfryAccessChecksFailing
        expr: >-
          sum(rate(belfry_access_checks_total{result=~"no_answer|bad_reply"}[5m]))
          / sum(rate(belfry_access_checks_total[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Users cannot open their notifications."
          runbook: docs/runbook.md#belfryaccesschecksfailing

      - alert: BelfryJanitorLate
        expr: >-
          time() - max(belfry_janitor_last_run_timestamp_seconds) > 86400
          or absent(belfry_janitor_last_run_timestamp_seconds)
        for: 25h
        labels: { severity: warning }
        annotations:
          summary: "No janitor has finished a pass for two days, or for one day since installation."
          runbook: docs/runbook.md#belfryjanitorlate
