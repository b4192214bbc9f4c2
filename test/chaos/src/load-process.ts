// Runs the workload on the clients' host. Its arguments are the two event files and the brokers. The first message tells
// it to finish, and the second to audit the bank.
import { once } from 'node:events';
import { Bank, type BankEvent, type GroupEvent, GroupWorkload, Violation, Workload } from '@tailrace/checker';
import { nodePlatform } from '@tailrace/platform/node';
import { eventReader, sharedPlatform } from './event-file.js';
import type { LoadReport } from './load-report.js';
import { GROUP, GROUP_PARTITIONS, MEMBERS, PARTITIONS, TOPIC } from './topology.js';

const FINISH_WITHIN_MS = 120_000;

const [groupFile, bankFile, ...brokers] = process.argv.slice(2) as [string, string, ...string[]];
const acknowledgedAtMs = new Map<number, number>();
let longestPauseMs = 0;

const workload = new Workload({
  platform: () => nodePlatform,
  brokers,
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

const groupEvents = eventReader<GroupEvent>(groupFile);
const group: GroupWorkload = new GroupWorkload({
  ...GROUP,
  platform: () => sharedPlatform,
  brokers,
  partitions: GROUP_PARTITIONS,
  // About 50 records a second, which one member can handle alone.
  pauseMs: 20,
  catchUp: () => groupEvents().forEach(group.record),
});

const bankEvents = eventReader<BankEvent>(bankFile);
const bank: Bank = new Bank({
  platform: () => nodePlatform,
  brokers,
  catchUp: () => bankEvents().forEach(bank.record),
});

function report(outcome: Partial<LoadReport> = {}): void {
  process.send?.({
    counts: { ...workload.counts, ...group.counts },
    coordinator: group.coordinator,
    longestPauseMs,
    ...outcome,
  } satisfies LoadReport);
}

// The parent ends this process.
setInterval(report, 1000);
try {
  await Promise.race([workload.failure, group.failure, bank.failure, once(process, 'message')]);
  const [endOffsets] = await Promise.all([
    workload.finish(FINISH_WITHIN_MS),
    group.finish(FINISH_WITHIN_MS, MEMBERS),
  ]);
  report({ endOffsets });
  await Promise.race([bank.failure, once(process, 'message')]);
  report({ transfers: await bank.finish(FINISH_WITHIN_MS) });
} catch (error) {
  if (!(error instanceof Violation)) throw error;
  report({ violation: { kind: error.kind, message: error.message } });
}
