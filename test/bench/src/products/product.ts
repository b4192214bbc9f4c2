import type { Driver } from '../harness/driver.js';

/** A broker that has been launched, and a client process that was loaded before it. */
export interface Deployment {
  readonly driver: Driver;
  readonly brokerPid: number;
  readonly port: number;
  /** By `performance.now()`. */
  readonly launchedAtMs: number;
  /** Holds the topics' segments. */
  readonly dataFolder: string;
}
