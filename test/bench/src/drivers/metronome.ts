// A worker thread that posts a message at every tick. Node's own timers count whole milliseconds, and so would
// add up to one to every latency.

import { parentPort, workerData } from 'node:worker_threads';
import { machineMs } from './clock.js';

const tickMs: number = workerData;
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

for (let nextMs = machineMs(); ; nextMs += tickMs) {
  Atomics.wait(neverNotified, 0, 0, nextMs - machineMs());
  parentPort?.postMessage(nextMs);
}
