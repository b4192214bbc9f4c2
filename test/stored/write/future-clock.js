// Loaded into every thread of the cluster that writes a set. To whoever opens the set, nothing in it has then aged: no
// producer has expired, no transaction has timed out, and neither retention nor compaction is due.
import { nodeClock } from '@tailrace/platform/node';

const AHEAD_MS = 500 * 365 * 24 * 60 * 60 * 1000;

Object.assign(nodeClock, { now: () => Date.now() + AHEAD_MS });
