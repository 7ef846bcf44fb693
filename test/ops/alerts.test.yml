# For `promtool test rules`. Each case lists every alert that fires, so a false alarm fails it too.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: a healthy Belfry raises nothing
    interval: 1m
    input_series:
      - &relay { series: belfry_relay_published_total, values: 0x30 }
      - &writer { series: belfry_commit_to_inbox_seconds_count, values: 0x30 }
      - &consumer { series: belfry_consumer_lag, values: 0x30 }
      - &api { series: 'belfry_access_checks_total{result="no_answer"}', values: 0x30 }
      - { series: 'belfry_relay_heartbeat_age_seconds{outbox="a",outbox_id="1"}', values: 1x30 }
      - { series: 'belfry_relay_state{state="disconnected",job="a",instance="1"}', values: 1 0x29 }
      - { series: "belfry_consumer_ack_pending", values: 0x30 }
      - { series: "belfry_consumer_paused", values: 0x30 }
      - { series: "belfry_consumer_filtered", values: 0x30 }
      - { series: "belfry_database_recovering", values: 0x30 }
      - { series: "belfry_database_rewind_timestamp_seconds", values: 0x30 }
      - { series: "belfry_janitor_last_run_timestamp_seconds", values: 0x30 }
      # Someone else's target is down.
      - { series: 'up{job="shop",instance="9"}', values: 0x30 }
      # The stream is nearly full, and still holds its week.
      - { series: "belfry_stream_usage_ratio", values: 0.97x30 }
      - { series: "belfry_stream_oldest_age_seconds", values: 604000x30 }
      - { series: "belfry_stream_max_age_seconds", values: 604800x30 }
      # Some events are for disabled accounts, and some tokens expire.
      - { series: 'belfry_no_recipient_events{cause="other"}', values: 0+20x30 }
      - { series: 'belfry_events_total{outcome="no_recipient"}', values: 0+20x30 }
      - { series: 'belfry_events_total{outcome="delivered"}', values: 0+500x30 }
      - { series: 'belfry_http_request_duration_seconds_count{status="200"}', values: 0+1000x30 }
      - { series: 'belfry_http_request_duration_seconds_count{status="401"}', values: 0+50x30 }
      - { series: 'belfry_auth_refusals_total{family="admin",reason="expired"}', values: 0+50x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: [] }

  - name: a silent relay, and a writer that has never settled anything
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_relay_heartbeat_age_seconds{outbox="a",outbox_id="1"}', values: 0+60x30 }
      - { series: "belfry_consumer_ack_pending", values: 5x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="BelfryRelaySilent"}', value: 1 }
          - { labels: '{alertname="BelfryAcksStuck"}', value: 1 }

  - name: an outbox that never had a relay, and a relay that never reached its outbox
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_relay_heartbeat_age_seconds{outbox="a",outbox_id="1"}', values: Inf Inf Inf Inf Inf Inf }
      - { series: 'belfry_relay_state{state="disconnected",job="a",instance="1"}', values: 1x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="BelfryRelaySilent"}', value: 1 }
          - { labels: '{alertname="BelfryRelayDisconnected"}', value: 1 }

  - name: one replica went down, and another never came up
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'up{job="pods",instance="1"}', values: 1 1 0x28 }
      - { series: 'belfry_log_lines_dropped_total{job="pods",instance="1"}', values: 0 0 stale }
      - { series: 'up{job="belfry/belfry",instance="2"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryServiceDown"}', value: 2 }

  - name: the consumer is paused and has a filter
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: "belfry_consumer_paused", values: 1x30 }
      - { series: "belfry_consumer_filtered", values: 1x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryConsumerPaused"}', value: 1 }
          - { labels: '{alertname="BelfryConsumerFiltered"}', value: 1 }

  - name: the stream holds a day of its week
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: "belfry_stream_usage_ratio", values: 0.99x30 }
      - { series: "belfry_stream_oldest_age_seconds", values: 86400x30 }
      - { series: "belfry_stream_max_age_seconds", values: 604800x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryStreamTooShort"}', value: 1 }

  - name: one burst of alerts goes to an empty role
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_no_recipient_events{cause="empty_role"}', values: 0 300x29 }
      - { series: 'belfry_events_total{outcome="no_recipient"}', values: _ 300x29 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryEmptyRole"}', value: 1 }

  - name: most events reach nobody
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_events_total{outcome="no_recipient"}', values: 0+90x30 }
      - { series: 'belfry_events_total{outcome="delivered"}', values: 0+10x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryEventsReachNobody"}', value: 1 }

  - name: the database went back in time, and the recovery does not end
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: "belfry_database_rewind_timestamp_seconds", values: 0 60x29 }
      - { series: "belfry_database_recovering", values: 0 1x29 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryDatabaseRewound"}', value: 1 }
          - { labels: '{alertname="BelfryRecoveryStuck"}', value: 1 }

  - name: reminders, a large bulk that moves and a new hold raise nothing; a stuck queue and an old hold do
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_events_waiting{state="scheduled"}', values: 10000x30 }
      - { series: 'belfry_events_waiting{state="queued"}', values: 100000x30 }
      - { series: "belfry_queue_oldest_age_seconds", values: 0+60x30 }
      - { series: "belfry_queue_stuck", values: 0x15 1x14 }
      - { series: 'belfry_hold_age_seconds{type="a.b"}', values: 85400+60x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 15m, exp_samples: [] }
      - expr: count by (alertname, type) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="BelfryQueueStuck"}', value: 1 }
          - { labels: '{alertname="BelfryHoldForgotten",type="a.b"}', value: 1 }

  - name: a type that floods is named; one that is always busy, a daily batch and a directory sync are not
    interval: 1m
    input_series:
      - { series: 'belfry_events_total{type="floods",outcome="delivered"}', values: 0+60x1560 99600+6000x20 }
      - { series: 'belfry_events_total{type="new",outcome="waiting"}', values: _x1560 0+6000x20 }
      - { series: 'belfry_events_total{type="busy",outcome="delivered"}', values: 0+6000x1580 }
      - {
          series: 'belfry_events_total{type="daily",outcome="delivered"}',
          values: 0x120 0+6000x20 120000x1418 120000+6000x20,
        }
      - {
          series: 'belfry_events_total{type="directory.account.changed",outcome="delivered"}',
          values: 0x1560 0+6000x20,
        }
    promql_expr_test:
      - expr: count by (type) (ALERTS{alertname="BelfryTypeFloods",alertstate="firing"})
        eval_time: 26h15m
        exp_samples:
          - { labels: '{type="floods"}', value: 1 }
          - { labels: '{type="new"}', value: 1 }

  - name: an event that waits and is then written counts once, whether its type is a bulk or is held
    interval: 1m
    input_series:
      # 6 a second.
      - { series: 'belfry_events_total{type="small_bulk",outcome="waiting"}', values: 0x1560 0+360x20 }
      - { series: 'belfry_events_total{type="small_bulk",outcome="delivered"}', values: 0x1560 0+360x20 }
      # From 1 to 15 a second, and held since.
      - { series: 'belfry_events_total{type="held_bulk",outcome="waiting"}', values: 0+60x1560 94500+900x20 }
      - { series: 'belfry_events_total{type="held_bulk",outcome="delivered"}', values: 0+60x1560 93600x20 }
    promql_expr_test:
      - expr: count by (type) (ALERTS{alertname="BelfryTypeFloods",alertstate="firing"})
        eval_time: 26h20m
        exp_samples:
          - { labels: '{type="held_bulk"}', value: 1 }

  - name: the secret is wrong
    interval: 1m
    input_series:
      - *relay
      - *writer
      - *consumer
      - *api
      - { series: 'belfry_http_request_duration_seconds_count{status="200"}', values: 0+100x30 }
      - { series: 'belfry_http_request_duration_seconds_count{status="401"}', values: 0+900x30 }
      - { series: 'belfry_auth_refusals_total{family="admin",reason="signature"}', values: 0+900x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="BelfryUnauthorizedSurge"}', value: 1 }
          - { labels: '{alertname="BelfryTokensRefused"}', value: 1 }

  - name: nothing is scraped
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="BelfryNoRelay"}', value: 1 }
          - { labels: '{alertname="BelfryNoWriter"}', value: 1 }
          - { labels: '{alertname="BelfryNoApi"}', value: 1 }
          - { labels: '{alertname="BelfryDependencyDown"}', value: 1 }
