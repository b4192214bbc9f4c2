import type { Driver } from '../harness/driver.js';
import type { Server } from '../harness/server.js';

/** Servers that have been launched, and a client process that was loaded before them. */
export interface Deployment {
  readonly driver: Driver;
  /** Their ids count from 1. Each holds a replica of every partition. */
  readonly brokers: readonly Server[];
  /** Servers that hold no records, but whose costs count with the brokers'. */
  readonly coordinators: readonly Server[];
  /** By `performance.now()`. */
  readonly launchedAtMs: number;
  /** Holds the topics' segments, of all brokers. */
  readonly dataFolder: string;
}
