# The thresholds are starting points. `promtool test rules alerts.test.yaml` tests the rules.
groups:
  - name: tailrace-cluster
    rules:
      - alert: TailraceServiceDown
        expr: up{job=~"tailrace.*"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: TailraceNoActiveController
        expr: count by (job) (up{job=~"tailrace.*"}) unless on (job) tailrace_controller_active == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No controller is active, so no leader can be replaced. Check the controllers and etcd.

      - alert: TailraceControllerNotReady
        expr: tailrace_controller_ready == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} knows of no active controller. Check etcd."

      - alert: TailraceNeedsRecovery
        expr: tailrace_cluster_needs_recovery == 1
        labels: { severity: critical }
        annotations:
          summary: The metadata is older than the brokers' data. Run tailrace cluster recover.

      - alert: TailraceBrokersDown
        expr: max by (job) (tailrace_cluster_brokers{state="down"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Brokers are down. tailrace cluster status names them.

      - alert: TailracePartitionsOffline
        expr: max by (job) (tailrace_cluster_offline_partitions) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Partitions have no leader, and can be neither written nor read.

      - alert: TailracePartitionsBelowMinimum
        expr: max by (job) (tailrace_cluster_below_minimum_partitions) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Partitions have too few replicas in sync, and commit nothing.

      - alert: TailracePartitionsUnderReplicated
        expr: max by (job) (tailrace_cluster_under_replicated_partitions) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Partitions have replicas that are out of sync.

      - alert: TailraceLeadersKeepChanging
        expr: sum by (job) (rate(tailrace_cluster_leader_changes_total[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Leaders have been changing for half an hour. Look for a broker that comes and goes.

      - alert: TailraceGroupsLag
        expr: max by (job) (tailrace_cluster_lag_seconds) > 600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A group has left a record unhandled for over ten minutes. The dashboard and tailrace group describe say which.

      - alert: TailraceLagUnknown
        expr: tailrace_cluster_lag_complete == 0 or tailrace_cluster_lag_age_seconds > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The lag of some groups cannot be measured.

      - alert: TailraceCertificateExpires
        expr: tailrace_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: The certificate of {{ $labels.instance }} expires within two weeks. Run tailrace security issue --service.

  - name: tailrace-brokers
    rules:
      - alert: TailraceBrokerNotReady
        expr: tailrace_broker_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Broker {{ $labels.broker }} is not ready. Its /readyz says why.

      - alert: TailraceBrokerWithoutController
        expr: tailrace_broker_controller_reachable == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No controller answers broker {{ $labels.broker }}.

      - alert: TailraceShardStuck
        expr: tailrace_shard_up == 0 or tailrace_disk_stalled == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} does not answer, or its disk makes no progress.

      - alert: TailraceDiskFull
        expr: max by (job, broker) (tailrace_disk_full) == 1
        labels: { severity: critical }
        annotations:
          summary: Broker {{ $labels.broker }} refuses records for lack of disk space.

      - alert: TailraceDiskLow
        expr: min by (job, broker) (tailrace_disk_available_bytes / tailrace_disk_size_bytes) < 0.15
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Broker {{ $labels.broker }} has under 15% of its disk left.

      - alert: TailraceReplicasDamaged
        expr: tailrace_damaged_replicas > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} has damaged replicas that it has not mended. Its log names them.

      - alert: TailraceSyncsSlow
        expr: histogram_quantile(0.99, rate(tailrace_journal_sync_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} takes over 250 ms for one sync in a hundred.

      - alert: TailraceJournalFilling
        expr: tailrace_journal_fill_ratio > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} takes records faster than its disk can checkpoint them.

      - alert: TailraceEventLoopSlow
        expr: histogram_quantile(0.99, rate(tailrace_shard_event_loop_delay_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} keeps requests waiting for its thread.

      - alert: TailraceMemoryBudgetShort
        expr: tailrace_memory_budget_used_bytes / tailrace_memory_budget_bytes > 0.45
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} uses nearly half its memory budget, at which large requests wait.

      - alert: TailraceConnectionsNearLimit
        expr: tailrace_connections / tailrace_connections_limit > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} is near its limit of connections.

      - alert: TailraceErrors
        expr: sum by (job, broker, code) (rate(tailrace_errors_total{code!="OFFSET_CONFLICT"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Broker {{ $labels.broker }} keeps answering {{ $labels.code }}.

      - alert: TailraceSignInsFail
        expr: sum by (job, broker) (rate(tailrace_failed_sign_ins_total[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Sign-ins keep failing at broker {{ $labels.broker }}. Its log says whose.

      - alert: TailraceTransactionHangs
        expr: min_over_time(tailrace_unstable_records[10m]) > 0 and resets(tailrace_unstable_records[10m]) == 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: Shard {{ $labels.shard }} of broker {{ $labels.broker }} has a transaction that holds readers back for longer than any timeout. See tailrace txn.
