import type { EventType } from '@tailrace/connection';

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
