import { type Labels, type Sample, samplesOf } from '@tailrace/metrics';
import type { LogStore } from '@tailrace/storage';
import type { Core } from '../core/core.js';
import { Leader } from '../core/leader.js';
import type { Partitions } from '../core/partitions.js';
import type { Tallies } from './tallies.js';

/** It reads only memory, so it answers while the disk does not. */
export function coreSamples({ tallies, store, partitions }: Core, labels: Labels): Sample[] {
  return [
    ...tallySamples(tallies, labels),
    ...storeSamples(store, labels),
    ...replicaSamples(partitions, labels),
  ];
}

function tallySamples({ total, topics, requests, errors }: Tallies, labels: Labels): Sample[] {
  return [
    samplesOf(labels, {
      tailrace_records_in_total: total.recordsIn,
      tailrace_bytes_in_total: total.bytesIn,
      tailrace_records_out_total: total.recordsOut,
      tailrace_bytes_out_total: total.bytesOut,
    }),
    ...Array.from(topics, ([topic, own]) =>
      samplesOf(
        { ...labels, topic },
        {
          tailrace_topic_records_in_total: own.recordsIn,
          tailrace_topic_bytes_in_total: own.bytesIn,
          tailrace_topic_records_out_total: own.recordsOut,
          tailrace_topic_bytes_out_total: own.bytesOut,
        },
      ),
    ),
    ...Array.from(requests, ([request, durations]) =>
      samplesOf({ ...labels, request }, { tailrace_request_seconds: durations }),
    ),
    ...Array.from(errors, ([code, count]) =>
      samplesOf({ ...labels, code }, { tailrace_errors_total: count }),
    ),
  ].flat();
}

function storeSamples({ usage, isFull, isStalled }: LogStore, labels: Labels): Sample[] {
  return samplesOf(labels, {
    tailrace_journal_sync_seconds: usage.syncs,
    tailrace_journal_fill_ratio: usage.journalShare,
    tailrace_tail_memory_fill_ratio: usage.bufferShare,
    tailrace_disk_available_bytes: usage.availableBytes,
    tailrace_disk_size_bytes: usage.totalBytes,
    tailrace_disk_full: isFull,
    tailrace_disk_stalled: isStalled,
  });
}

function replicaSamples(partitions: Partitions, labels: Labels): Sample[] {
  let [replicas, leaders, damaged, storedBytes, unstableRecords] = [0, 0, 0, 0, 0];
  for (const { log, role, damage } of partitions.holdings) {
    replicas++;
    if (damage) damaged++;
    for (const segment of log.segments) storedBytes += segment.sizeBytes;
    if (!(role instanceof Leader)) continue;
    leaders++;
    unstableRecords += role.readableEnd(false) - role.readableEnd(true);
  }
  return samplesOf(labels, {
    tailrace_replicas: replicas,
    tailrace_leaders: leaders,
    tailrace_damaged_replicas: damaged,
    tailrace_stored_bytes: storedBytes,
    tailrace_unstable_records: unstableRecords,
  });
}
