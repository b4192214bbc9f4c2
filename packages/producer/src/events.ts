import { type EventType, failureFields } from '@tailrace/connection';
import type { TailraceError } from '@tailrace/errors';
import type { Batch } from './batch.js';
import type { ProducerSettings } from './options.js';

export const PRODUCER_EVENTS = {
  acknowledged: { name: 'batch-acknowledged', level: 'debug', message: 'A batch was acknowledged.' },
  retry: { name: 'retry', level: 'warn', message: 'Delivery was held up, and will be tried again.' },
  failure: { name: 'failure', level: 'error', message: 'Records were not delivered.' },
  conflict: { name: 'conflict', level: 'debug', message: 'A partition did not end at the expected offset.' },
  committed: { name: 'transaction-committed', level: 'debug', message: 'A transaction committed.' },
  transactionFailed: { name: 'transaction-failed', level: 'warn', message: 'A transaction failed.' },
  bufferFull: { name: 'buffer-full', level: 'warn', message: "The producer's buffer is full." },
  codecMissing: {
    name: 'codec-missing',
    level: 'warn',
    message: 'Batches go uncompressed until their codec loads.',
  },
} as const satisfies Record<string, EventType>;

export function reportWritten(
  { diagnostics, platform, deliveryTimeoutMs }: ProducerSettings,
  { outcome, sizeBytes }: Batch,
  baseOffset: number,
): void {
  diagnostics.report(PRODUCER_EVENTS.acknowledged, () => ({
    topic: outcome.topic,
    partition: outcome.partition,
    baseOffset,
    recordCount: outcome.count,
    sizeBytes,
    latencyMs: platform.clock.monotonic() - (outcome.deadlineMs - deliveryTimeoutMs),
  }));
}

export function reportRetry(
  { diagnostics }: ProducerSettings,
  place: { readonly topic: string; readonly partition?: number },
  cause: TailraceError,
): void {
  diagnostics.report(PRODUCER_EVENTS.retry, () => ({ ...place, ...failureFields(cause) }));
}
