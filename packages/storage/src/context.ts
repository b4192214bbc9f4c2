import type { Clock, Disk, Random } from '@tailrace/platform';
import type { Logger } from 'pino';
import type { StorageLimits } from './limits.js';

/** What the parts of one shard's storage share. */
export interface StorageContext {
  readonly disk: Disk;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly limits: StorageLimits;
  /** Reports a fault after which nothing more may be written or acknowledged. */
  fail(error: unknown): void;
}
