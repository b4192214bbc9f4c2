// Records whose key is the time at which they were due: a little-endian double, by `machineMs`.
// kafka/StampedSender.java and kafka/Receiver.java are the Java twins.

import { Producer } from '@tailrace/producer';
import { hashEveryByte, hashValueEnds, type Tally } from '../payloads/checksum.js';
import type { PayloadRecord } from '../payloads/payload-file.js';
import { machineMs } from './clock.js';
import type { Input, Output } from './commands.js';
import { Latencies } from './latencies.js';
import { Pacer } from './pacer.js';
import { Follower } from './tailrace-follower.js';

const TICK_MS = 1;
const LEAD_IN_RECORDS = 256;
const NO_KEY = Buffer.alloc(0);

/** A send that fails ends the process, and so the run. */
export async function startStamped(
  brokers: string[],
  { topic, compression, recordsPerSecond }: Input<'startStamped'>,
  payload: readonly PayloadRecord[],
) {
  const producer = new Producer({ brokers, compression });
  const stamp = new DataView(new ArrayBuffer(8));
  const key = Buffer.from(stamp.buffer);
  let sent = 0;
  let acknowledged = 0;
  const count = (error: Error | null) => {
    if (error) throw error;
    acknowledged++;
  };
  const send = (dueMs: number) => {
    const { value } = payload[sent++ % payload.length] as PayloadRecord;
    stamp.setFloat64(0, dueMs, true);
    producer.send({ topic, key, value }, count);
  };

  while (sent < LEAD_IN_RECORDS) send(machineMs());
  await producer.flush();
  const pacer = await Pacer.start({ recordsPerSecond, tickMs: TICK_MS, send, ready: () => producer.ready() });
  return {
    async stop(): Promise<Output<'stopStamped'>> {
      await pacer.stop();
      await producer.close();
      return { records: acknowledged };
    },
  };
}

/** Reads stamped records as they are written. A batch's records all arrive when the loop is handed it. */
export class Receiver {
  readonly latencies = new Latencies();
  readonly #follower: Follower;

  constructor(brokers: string[], { topic, depth }: Input<'startReceiving'>) {
    const hash = depth === 'everyByte' ? (value: Buffer) => hashEveryByte(NO_KEY, value) : hashValueEnds;
    this.#follower = new Follower(brokers, topic, (batch) => {
      const nowMs = machineMs();
      let checksum = 0;
      for (const { key, value } of batch) {
        this.latencies.record(nowMs - (key as Buffer).readDoubleLE(0));
        checksum = (checksum + hash(value as Buffer)) | 0;
      }
      return checksum;
    });
  }

  async stop(): Promise<Tally> {
    const { errors, ...tally } = await this.#follower.stop();
    if (errors.length > 0) throw new Error(`The consumer failed: ${errors[0]}`);
    return tally;
  }
}
