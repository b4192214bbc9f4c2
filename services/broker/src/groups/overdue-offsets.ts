import { quote } from '@tailrace/rpc';
import type { Logger } from 'pino';
import { MAX_TRANSACTION_TIMEOUT_MS } from '../transactions/limits.js';
import type { Group } from './state.js';

/** A transaction that times out still has its markers to send. */
const OVERDUE_MS = MAX_TRANSACTION_TIMEOUT_MS + 60_000;

/**
 * Logs offsets that stay pending for longer than a transaction can last. They are not dropped, since their marker may
 * only be waiting for a coordinator that is down.
 */
export class OverdueOffsets {
  readonly #logger: Logger;
  /** By transaction and group. Infinite once it has been logged. */
  #firstSeenMs = new Map<string, number>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  sweep(groups: Iterable<Group>, nowMs: number): void {
    const seen = new Map<string, number>();
    for (const { name, pending } of groups) {
      for (const { producerId, serial } of pending.values()) {
        const key = `${producerId} ${serial} ${name}`;
        if (seen.has(key)) continue;
        const sinceMs = this.#firstSeenMs.get(key) ?? nowMs;
        const isOverdue = nowMs - sinceMs > OVERDUE_MS;
        seen.set(key, isOverdue ? Infinity : sinceMs);
        if (isOverdue) this.#logger.warn(overdue(name, producerId));
      }
    }
    this.#firstSeenMs = seen;
  }
}

function overdue(group: string, producerId: number): string {
  return (
    `The group ${quote(group)} has had offsets pending for producer ${producerId} for longer than a transaction can ` +
    "last. Unless `tailrace txn list` shows that one as unfinished, its marker was lost: stop the group's members, and " +
    'reset the partitions that are held up.'
  );
}
