import { setImmediate } from 'node:timers/promises';
import { Producer } from '@tailrace/producer';
import type { PayloadRecord } from '../payloads/payload-file.js';
import type { Input, Output } from './commands.js';
import { Pacer } from './pacer.js';
import { Pauses } from './pauses.js';

const TICK_MS = 5;

/** Sends to each partition in turn, and notes the pauses between acknowledgements. kafka/SteadySender.java does the same. */
export class SteadySender {
  readonly #producer: Producer;
  readonly #errors: string[] = [];
  #pauses: Pauses | undefined;
  #pacer: Pacer | undefined;
  #sent = 0;
  #acknowledged = 0;

  constructor(
    brokers: string[],
    private readonly input: Input<'startSteady'>,
    private readonly payload: readonly PayloadRecord[],
  ) {
    this.#producer = new Producer({ brokers, compression: 'none' });
  }

  async start(): Promise<void> {
    const { partitions, recordsPerSecond } = this.input;
    while (this.#sent < partitions) this.#send();
    await this.flush();
    this.#pacer = await Pacer.start({ recordsPerSecond, tickMs: TICK_MS, send: this.#send });
    this.#pauses = new Pauses(partitions, performance.now());
  }

  async flush(): Promise<void> {
    // Each failed send reports itself, and may do so just after the flush.
    await Promise.allSettled([this.#producer.flush()]);
    await setImmediate();
  }

  async stop(): Promise<Output<'stopSteady'>> {
    await this.#pacer?.stop();
    while (this.#acknowledged + this.#errors.length < this.#sent) await this.flush();
    await this.#producer.close();
    const pauseSeconds = this.#pauses?.longestSeconds ?? Number.NaN;
    return { records: this.#acknowledged, errors: this.#errors, pauseSeconds };
  }

  readonly #send = () => {
    const { topic, partitions } = this.input;
    const { key, value } = this.payload[this.#sent % this.payload.length] as PayloadRecord;
    const partition = this.#sent++ % partitions;
    this.#producer.send({ topic, partition, key, value }).then(this.#count, this.#fail);
  };

  readonly #count = ({ partition }: { partition: number }) => {
    this.#acknowledged++;
    this.#pauses?.acknowledged(partition, performance.now());
  };

  readonly #fail = (error: unknown) => {
    this.#errors.push(String(error));
  };
}
