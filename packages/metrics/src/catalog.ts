export interface Metric {
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly labels: readonly string[];
  readonly help: string;
}

const ofType =
  <Type extends Metric['type']>(type: Type) =>
  (labels: readonly string[], help: string) => ({ type, labels, help });
const counter = ofType('counter');
const gauge = ofType('gauge');
const histogram = ofType('histogram');

const BROKER = ['broker'];
const SHARD = ['broker', 'shard'];
const TOPIC = [...SHARD, 'topic'];
const GROUP = ['group', 'topic'];

/** Labels whose values are users' names. */
export const NAME_LABELS = ['topic', 'group'];

/** Every metric that is served. docs/monitoring.md has the same table. */
export const METRICS = {
  tailrace_broker_ready: gauge(BROKER, '1 while the broker is ready'),
  tailrace_broker_controller_reachable: gauge(BROKER, '1 while a controller answers the broker'),
  tailrace_shard_up: gauge(SHARD, '1 if the shard answered this scrape in time'),
  tailrace_records_in_total: counter(SHARD, 'Records appended as leader, without retries'),
  tailrace_bytes_in_total: counter(SHARD, 'Bytes appended as leader, as stored'),
  tailrace_records_out_total: counter(
    SHARD,
    'Offsets read for consumers, markers and compacted ones included',
  ),
  tailrace_bytes_out_total: counter(SHARD, 'Bytes read for consumers, as stored'),
  tailrace_topic_records_in_total: counter(TOPIC, 'Records appended to the topic'),
  tailrace_topic_bytes_in_total: counter(TOPIC, 'Bytes appended to the topic'),
  tailrace_topic_records_out_total: counter(TOPIC, 'Offsets read from the topic'),
  tailrace_topic_bytes_out_total: counter(TOPIC, 'Bytes read from the topic'),
  tailrace_request_seconds: histogram([...SHARD, 'request'], 'From the start of a request to its reply'),
  tailrace_errors_total: counter([...SHARD, 'code'], 'Failed requests, batches and connections'),
  tailrace_failed_sign_ins_total: counter(SHARD, 'Sign-ins that were refused'),
  tailrace_connections: gauge(SHARD, 'Open connections'),
  tailrace_connections_limit: gauge(SHARD, 'The most connections that clients may open'),
  tailrace_memory_budget_used_bytes: gauge(SHARD, 'Memory held for requests and replies'),
  tailrace_memory_budget_bytes: gauge(SHARD, 'The most memory that requests and replies may hold'),
  tailrace_shard_event_loop_delay_seconds: histogram(SHARD, "How late the thread's timers fire"),
  tailrace_shard_busy_seconds_total: counter(SHARD, 'Time that the thread was not idle'),
  tailrace_journal_sync_seconds: histogram(SHARD, 'Time to write and sync one commit'),
  tailrace_journal_fill_ratio: gauge(SHARD, 'Share of the journal files in use. At 1, producers wait'),
  tailrace_tail_memory_fill_ratio: gauge(SHARD, 'Share of the memory for tails in use. At 1, producers wait'),
  tailrace_disk_available_bytes: gauge(SHARD, 'Free space on the data disk'),
  tailrace_disk_size_bytes: gauge(SHARD, 'Size of the data disk'),
  tailrace_disk_full: gauge(SHARD, '1 while records are refused for lack of space'),
  tailrace_disk_stalled: gauge(SHARD, '1 while the disk makes no progress'),
  tailrace_stored_bytes: gauge(SHARD, "Size of the replicas' batches"),
  tailrace_replicas: gauge(SHARD, 'Replicas held'),
  tailrace_leaders: gauge(SHARD, 'Partitions led'),
  tailrace_damaged_replicas: gauge(SHARD, 'Replicas with damage that has not been mended'),
  tailrace_unstable_records: gauge(SHARD, 'Records that open transactions keep from readers'),

  tailrace_controller_ready: gauge([], '1 while the controller is ready'),
  tailrace_controller_active: gauge([], '1 on the active controller, which alone serves the cluster metrics'),
  tailrace_controller_event_loop_delay_seconds: histogram([], "How late the controller's timers fire"),
  tailrace_cluster_brokers: gauge(['state'], 'Brokers that are live, and down'),
  tailrace_cluster_topics: gauge([], 'Topics, without internal ones'),
  tailrace_cluster_partitions: gauge([], 'Partitions, with those of internal topics'),
  tailrace_cluster_offline_partitions: gauge([], 'Partitions with no live leader'),
  tailrace_cluster_below_minimum_partitions: gauge([], 'Partitions below min.insync.replicas'),
  tailrace_cluster_under_replicated_partitions: gauge([], 'Partitions with a replica out of sync'),
  tailrace_cluster_moving_partitions: gauge([], 'Partitions that are being reassigned'),
  tailrace_cluster_leader_changes_total: counter([], "Changes of a partition's leader, to none included"),
  tailrace_cluster_needs_recovery: gauge([], "1 while the metadata is older than the brokers' data"),
  tailrace_cluster_metadata_write_seconds: histogram([], 'Time to store one change of the metadata'),
  tailrace_cluster_groups: gauge([], 'Consumer groups'),
  tailrace_cluster_lag_records: gauge([], 'Records that groups have yet to commit, in all'),
  tailrace_cluster_lag_seconds: gauge([], 'Age of the oldest record that any group has yet to commit'),
  tailrace_cluster_lag_age_seconds: gauge([], 'Time since the lag that is served was measured'),
  tailrace_cluster_lag_complete: gauge([], '0 if a coordinator or a leader did not answer for the lag'),
  tailrace_group_lag_records: gauge(GROUP, 'Records of the topic that the group has yet to commit'),
  tailrace_group_lag_seconds: gauge(GROUP, 'Age of the oldest record that the group has yet to commit'),

  tailrace_certificate_expiry_timestamp_seconds: gauge([], "When the service's certificate expires"),
  process_cpu_seconds_total: counter([], 'Processor time of all threads'),
  process_resident_memory_bytes: gauge([], 'Resident memory'),
  process_start_time_seconds: gauge([], 'When the process started'),
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
