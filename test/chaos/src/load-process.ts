// Runs the workload on the clients' host. Its arguments are the brokers, and any message tells it to finish.
import { once } from 'node:events';
import { Violation, Workload } from '@tailrace/checker';
import { nodePlatform } from '@tailrace/platform/node';
import type { LoadReport } from './load-report.js';
import { PARTITIONS, TOPIC } from './topology.js';

const FINISH_WITHIN_MS = 120_000;

const acknowledgedAtMs = new Map<number, number>();
let longestPauseMs = 0;

const workload = new Workload({
  platform: () => nodePlatform,
  brokers: process.argv.slice(2),
  topic: TOPIC,
  partitions: PARTITIONS,
  // About 1,500 records a second.
  burstRecords: 50,
  pauseMs: 50,
  observeIntervalMs: 250,
  onAcknowledged: ({ partition }) => {
    const nowMs = performance.now();
    longestPauseMs = Math.max(longestPauseMs, nowMs - (acknowledgedAtMs.get(partition) ?? nowMs));
    acknowledgedAtMs.set(partition, nowMs);
  },
});

function report(outcome: Partial<LoadReport> = {}): void {
  process.send?.({ counts: workload.counts, longestPauseMs, ...outcome } satisfies LoadReport);
}

// The parent ends this process.
setInterval(report, 1000);
try {
  await Promise.race([workload.failure, once(process, 'message')]);
  report({ endOffsets: await workload.finish(FINISH_WITHIN_MS) });
} catch (error) {
  if (!(error instanceof Violation)) throw error;
  report({ violation: { kind: error.kind, message: error.message } });
}
