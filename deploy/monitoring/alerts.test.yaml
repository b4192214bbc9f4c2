# Each alert is quiet while its series are normal, for the first half hour, and fires once they are not.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: up{job="tailrace", instance="c1"}
        values: 1x30 0x60
      - series: tailrace_controller_active{job="tailrace", instance="c1"}
        values: 1x30 stale
      - series: tailrace_controller_ready{job="tailrace", instance="c1"}
        values: 1x30 0x60
      - series: tailrace_cluster_needs_recovery{job="tailrace"}
        values: 0x30 1x60
      - series: tailrace_cluster_brokers{job="tailrace", state="down"}
        values: 0x30 1x60
      - series: tailrace_cluster_offline_partitions{job="tailrace"}
        values: 0x30 1x60
      - series: tailrace_cluster_below_minimum_partitions{job="tailrace"}
        values: 0x30 1x60
      - series: tailrace_cluster_under_replicated_partitions{job="tailrace"}
        values: 0x30 1x60
      - series: tailrace_cluster_leader_changes_total{job="tailrace"}
        values: 0x5 8x25 9+1x60
      - series: tailrace_cluster_lag_seconds{job="tailrace"}
        values: 30x30 900x60
      - series: tailrace_cluster_lag_complete{job="tailrace"}
        values: 1x30 0x60
      - series: tailrace_certificate_expiry_timestamp_seconds{job="tailrace", instance="c1"}
        values: 1300000x30 1200000x60
      - series: tailrace_broker_ready{job="tailrace", broker="1"}
        values: 1x30 0x60
      - series: tailrace_broker_controller_reachable{job="tailrace", broker="1"}
        values: 1x30 0x60
      - series: tailrace_shard_up{job="tailrace", broker="1", shard="0"}
        values: 1x30 0x60
      - series: tailrace_disk_full{job="tailrace", broker="1", shard="0"}
        values: 0x30 1x60
      - series: tailrace_disk_available_bytes{job="tailrace", broker="1", shard="0"}
        values: 20x30 10x60
      - series: tailrace_disk_size_bytes{job="tailrace", broker="1", shard="0"}
        values: 100x91
      - series: tailrace_damaged_replicas{job="tailrace", broker="1", shard="0"}
        values: 0x30 1x60
      - series: tailrace_journal_sync_seconds_bucket{job="tailrace", broker="1", shard="0", le="0.1"}
        values: 0+60x30 1800x60
      - series: tailrace_journal_sync_seconds_bucket{job="tailrace", broker="1", shard="0", le="1"}
        values: 0+60x91
      - series: tailrace_journal_sync_seconds_bucket{job="tailrace", broker="1", shard="0", le="+Inf"}
        values: 0+60x91
      - series: tailrace_journal_fill_ratio{job="tailrace", broker="1", shard="0"}
        values: 0.3x30 0.9x60
      - series: tailrace_shard_event_loop_delay_seconds_bucket{job="tailrace", broker="1", shard="0", le="0.1"}
        values: 0+60x30 1800x60
      - series: tailrace_shard_event_loop_delay_seconds_bucket{job="tailrace", broker="1", shard="0", le="1"}
        values: 0+60x91
      - series: tailrace_shard_event_loop_delay_seconds_bucket{job="tailrace", broker="1", shard="0", le="+Inf"}
        values: 0+60x91
      - series: tailrace_memory_budget_used_bytes{job="tailrace", broker="1", shard="0"}
        values: 10x30 50x60
      - series: tailrace_memory_budget_bytes{job="tailrace", broker="1", shard="0"}
        values: 100x91
      - series: tailrace_connections{job="tailrace", broker="1", shard="0"}
        values: 80x30 95x60
      - series: tailrace_connections_limit{job="tailrace", broker="1", shard="0"}
        values: 100x91
      - series: tailrace_errors_total{job="tailrace", broker="1", shard="0", code="OVERLOADED"}
        values: 0+6x30 300+120x60
      - series: tailrace_errors_total{job="tailrace", broker="1", shard="0", code="OFFSET_CONFLICT"}
        values: 0+600x91
      - series: tailrace_failed_sign_ins_total{job="tailrace", broker="1", shard="0"}
        values: 0+1x30 60+30x60
      - series: tailrace_unstable_records{job="tailrace", broker="1", shard="0"}
        values: 5 9 4 8 3 7 2 9 4 8 5 9 4 8 3 7 2 9 4 8 5 9 4 8 3 7 2 9 4 8 10+1x61

    alert_rule_test:
      - { alertname: TailraceServiceDown, eval_time: 29m }
      - alertname: TailraceServiceDown
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, instance: c1, severity: warning }
            exp_annotations:
              summary: c1 cannot be scraped.

      - { alertname: TailraceNoActiveController, eval_time: 29m }
      - alertname: TailraceNoActiveController
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: critical }
            exp_annotations:
              summary: No controller is active, so no leader can be replaced. Check the controllers and etcd.

      - { alertname: TailraceControllerNotReady, eval_time: 29m }
      - alertname: TailraceControllerNotReady
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, instance: c1, severity: warning }
            exp_annotations:
              summary: c1 knows of no active controller. Check etcd.

      - { alertname: TailraceNeedsRecovery, eval_time: 29m }
      - alertname: TailraceNeedsRecovery
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: critical }
            exp_annotations:
              summary: The metadata is older than the brokers' data. Run tailrace cluster recover.

      - { alertname: TailraceBrokersDown, eval_time: 29m }
      - alertname: TailraceBrokersDown
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: warning }
            exp_annotations:
              summary: Brokers are down. tailrace cluster status names them.

      - { alertname: TailracePartitionsOffline, eval_time: 29m }
      - alertname: TailracePartitionsOffline
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: critical }
            exp_annotations:
              summary: Partitions have no leader, and can be neither written nor read.

      - { alertname: TailracePartitionsBelowMinimum, eval_time: 29m }
      - alertname: TailracePartitionsBelowMinimum
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: critical }
            exp_annotations:
              summary: Partitions have too few replicas in sync, and commit nothing.

      - { alertname: TailracePartitionsUnderReplicated, eval_time: 29m }
      - alertname: TailracePartitionsUnderReplicated
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: warning }
            exp_annotations:
              summary: Partitions have replicas that are out of sync.

      - { alertname: TailraceLeadersKeepChanging, eval_time: 29m }
      - alertname: TailraceLeadersKeepChanging
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: warning }
            exp_annotations:
              summary: Leaders have been changing for half an hour. Look for a broker that comes and goes.

      - { alertname: TailraceGroupsLag, eval_time: 29m }
      - alertname: TailraceGroupsLag
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: warning }
            exp_annotations:
              summary: A group has left a record unhandled for over ten minutes. The dashboard and tailrace group describe say which.

      - { alertname: TailraceLagUnknown, eval_time: 29m }
      - alertname: TailraceLagUnknown
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, severity: warning }
            exp_annotations:
              summary: The lag of some groups cannot be measured.

      - { alertname: TailraceCertificateExpires, eval_time: 29m }
      - alertname: TailraceCertificateExpires
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, instance: c1, severity: warning }
            exp_annotations:
              summary: The certificate of c1 expires within two weeks. Run tailrace security issue --service.

      - { alertname: TailraceBrokerNotReady, eval_time: 29m }
      - alertname: TailraceBrokerNotReady
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", severity: warning }
            exp_annotations:
              summary: Broker 1 is not ready. Its /readyz says why.

      - { alertname: TailraceBrokerWithoutController, eval_time: 29m }
      - alertname: TailraceBrokerWithoutController
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", severity: warning }
            exp_annotations:
              summary: No controller answers broker 1.

      - { alertname: TailraceShardStuck, eval_time: 29m }
      - alertname: TailraceShardStuck
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: critical }
            exp_annotations:
              summary: Shard 0 of broker 1 does not answer, or its disk makes no progress.

      - { alertname: TailraceDiskFull, eval_time: 29m }
      - alertname: TailraceDiskFull
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", severity: critical }
            exp_annotations:
              summary: Broker 1 refuses records for lack of disk space.

      - { alertname: TailraceDiskLow, eval_time: 29m }
      - alertname: TailraceDiskLow
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", severity: warning }
            exp_annotations:
              summary: Broker 1 has under 15% of its disk left.

      - { alertname: TailraceReplicasDamaged, eval_time: 29m }
      - alertname: TailraceReplicasDamaged
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: critical }
            exp_annotations:
              summary: Shard 0 of broker 1 has damaged replicas that it has not mended. Its log names them.

      - { alertname: TailraceSyncsSlow, eval_time: 29m }
      - alertname: TailraceSyncsSlow
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 takes over 250 ms for one sync in a hundred.

      - { alertname: TailraceJournalFilling, eval_time: 29m }
      - alertname: TailraceJournalFilling
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 takes records faster than its disk can checkpoint them.

      - { alertname: TailraceEventLoopSlow, eval_time: 29m }
      - alertname: TailraceEventLoopSlow
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 keeps requests waiting for its thread.

      - { alertname: TailraceMemoryBudgetShort, eval_time: 29m }
      - alertname: TailraceMemoryBudgetShort
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 uses nearly half its memory budget, at which large requests wait.

      - { alertname: TailraceConnectionsNearLimit, eval_time: 29m }
      - alertname: TailraceConnectionsNearLimit
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 is near its limit of connections.

      - { alertname: TailraceErrors, eval_time: 29m }
      - alertname: TailraceErrors
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", code: OVERLOADED, severity: warning }
            exp_annotations:
              summary: Broker 1 keeps answering OVERLOADED.

      - { alertname: TailraceSignInsFail, eval_time: 29m }
      - alertname: TailraceSignInsFail
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", severity: warning }
            exp_annotations:
              summary: Sign-ins keep failing at broker 1. Its log says whose.

      - { alertname: TailraceTransactionHangs, eval_time: 29m }
      - alertname: TailraceTransactionHangs
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: tailrace, broker: "1", shard: "0", severity: warning }
            exp_annotations:
              summary: Shard 0 of broker 1 has a transaction that holds readers back for longer than any timeout. See tailrace txn.
