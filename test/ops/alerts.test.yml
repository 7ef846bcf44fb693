# For `promtool test rules`. Each case lists every alert that fires, so a false alarm fails it too.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: an idle, healthy Belfry raises nothing
    interval: 1m
    input_series:
      - { series: 'belfry_relay_heartbeat_age_seconds{outbox="a",outbox_id="1"}', values: 1x30 }
      - { series: belfry_commit_to_inbox_seconds_count, values: 0x30 }
      - { series: belfry_consumer_lag, values: 0x30 }
      - { series: belfry_consumer_ack_pending, values: 0x30 }
      - { series: 'belfry_access_checks_total{result="no_answer"}', values: 0x30 }
      - { series: belfry_janitor_last_run_timestamp_seconds, values: 0x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: [] }

  - name: a silent relay, and a writer that has never settled anything
    interval: 1m
    input_series:
      - { series: 'belfry_relay_heartbeat_age_seconds{outbox="a",outbox_id="1"}', values: 0+60x30 }
      - { series: belfry_commit_to_inbox_seconds_count, values: 0x30 }
      - { series: belfry_consumer_lag, values: 0x30 }
      - { series: belfry_consumer_ack_pending, values: 5x30 }
      - { series: 'belfry_access_checks_total{result="no_answer"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="BelfryRelaySilent"}', value: 1 }
          - { labels: '{alertname="BelfryAcksStuck"}', value: 1 }

  - name: nothing is scraped
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="BelfryNoWriter"}', value: 1 }
          - { labels: '{alertname="BelfryNoApi"}', value: 1 }
          - { labels: '{alertname="BelfryDependencyDown"}', value: 1 }
