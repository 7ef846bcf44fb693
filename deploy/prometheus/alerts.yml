# For one Belfry. Each alert has a section of the same name in docs/runbook.md.
groups:
  - name: belfry
    rules:
      # A target is Belfry's if it has shown one of Belfry's metrics, or if its job is named so.
      - alert: BelfryServiceDown
        expr: >-
          max by (job, instance) (up{job=~".*belfry.*"}) == 0
          or (max by (job, instance) (up) == 0 and on (job, instance) last_over_time(belfry_log_lines_dropped_total[1d]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} does not answer."
          runbook: docs/runbook.md#belfryservicedown

      - alert: BelfryNoRelay
        expr: absent(belfry_relay_published_total)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No relay is being scraped."
          runbook: docs/runbook.md#belfrynorelay

      - alert: BelfryRelayDisconnected
        expr: max by (job, instance) (belfry_relay_state{state="disconnected"}) == 1
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "The relay {{ $labels.instance }} cannot reach its outbox, PostgreSQL or NATS."
          runbook: docs/runbook.md#belfryrelaydisconnected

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

      - alert: BelfryConsumerPaused
        expr: max(belfry_consumer_paused) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The consumer is paused, so no event is written."
          runbook: docs/runbook.md#belfryconsumerpaused

      - alert: BelfryConsumerFiltered
        expr: max(belfry_consumer_filtered) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "A filter on the consumer delays events."
          runbook: docs/runbook.md#belfryconsumerfiltered

      - alert: BelfryStreamTooShort
        expr: >-
          max(belfry_stream_usage_ratio) > 0.95
          and max(belfry_stream_oldest_age_seconds) < 0.9 * max(belfry_stream_max_age_seconds)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The stream is full, and drops messages before their max_age."
          runbook: docs/runbook.md#belfrystreamtooshort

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

      - alert: BelfryQueueStuck
        expr: max(belfry_queue_stuck) == 1
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "Reminders, bulk events or released ones are due, and none is being written."
          runbook: docs/runbook.md#belfryqueuestuck

      # Over 10 events a second, and ten times the type's rate of the last day. A batch that also came at about this
      # time yesterday is no flood. An event that waits has a second outcome later, so only the commonest one counts.
      - alert: BelfryTypeFloods
        expr: >-
          max by (type) (sum by (type, outcome) (
          rate(belfry_events_total{type!~"(belfry|directory|notification)[.].*",outcome!="retrying"}[5m]))) > 10
          unless max by (type) (sum by (type, outcome) (rate(belfry_events_total{outcome!="retrying"}[5m])))
          < 10 * max by (type) (sum by (type, outcome) (rate(belfry_events_total{outcome!="retrying"}[1d] offset 1h)))
          unless max by (type) (sum by (type, outcome) (increase(belfry_events_total{outcome!="retrying"}[1h])))
          < 2 * max by (type) (sum by (type, outcome) (increase(belfry_events_total{outcome!="retrying"}[2h] offset 23h)))
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Far more {{ $labels.type }} events arrive than usual."
          runbook: docs/runbook.md#belfrytypefloods

      - alert: BelfryHoldForgotten
        expr: max by (type) (belfry_hold_age_seconds) > 86400
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.type }} has been held for over a day."
          runbook: docs/runbook.md#belfryholdforgotten

      - alert: BelfryDeadLetters
        expr: max(belfry_dead_letters) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Dead letters wait to be replayed or discarded."
          runbook: docs/runbook.md#belfrydeadletters

      - alert: BelfryEmptyRole
        expr: max(belfry_no_recipient_events{cause="empty_role"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Events reached nobody because a role has no members."
          runbook: docs/runbook.md#belfryemptyrole

      - alert: BelfryEventsReachNobody
        expr: >-
          sum(rate(belfry_events_total{outcome="no_recipient"}[15m]))
          / sum(rate(belfry_events_total{outcome!="waiting"}[15m])) > 0.5
          and sum(increase(belfry_events_total{outcome="no_recipient"}[15m])) > 100
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Most events reach nobody."
          runbook: docs/runbook.md#belfryeventsreachnobody

      - alert: BelfryDatabaseRewound
        expr: time() - max(belfry_database_rewind_timestamp_seconds > 0) < 3600
        labels: { severity: warning }
        annotations:
          summary: "The database went back in time."
          runbook: docs/runbook.md#belfrydatabaserewound

      - alert: BelfryRecoveryStuck
        expr: max(belfry_database_recovering) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "New events wait until the database has been compared with the stream."
          runbook: docs/runbook.md#belfryrecoverystuck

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

      - alert: BelfryUnauthorizedSurge
        expr: >-
          sum(rate(belfry_http_request_duration_seconds_count{status="401"}[5m]))
          / sum(rate(belfry_http_request_duration_seconds_count[5m])) > 0.2
          and sum(increase(belfry_http_request_duration_seconds_count{status="401"}[5m])) > 30
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 20% of API requests are refused with 401."
          runbook: docs/runbook.md#belfryunauthorizedsurge

      # One family may be a small share of all requests, and these reasons are never a user's everyday mistake.
      - alert: BelfryTokensRefused
        expr: sum by (family, reason) (increase(belfry_auth_refusals_total{reason=~"algorithm|signature|unknown_key|issuer|audience|no_id"}[5m])) > 100
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Many {{ $labels.family }} tokens are refused: {{ $labels.reason }}."
          runbook: docs/runbook.md#belfrytokensrefused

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
