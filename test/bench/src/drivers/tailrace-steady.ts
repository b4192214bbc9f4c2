import { setImmediate } from 'node:timers/promises';
import { Producer } from '@tailrace/producer';
import type { PayloadRecord } from '../payloads/payload-file.js';
import { type Input, type Output, secondsSince } from './commands.js';
import { Pauses } from './pauses.js';

const TICK_MS = 5;

/** Sends by the clock, whatever has been acknowledged. kafka/SteadySender.java does the same. */
export class SteadySender {
  readonly #producer: Producer;
  readonly #errors: string[] = [];
  #pauses: Pauses | undefined;
  #timer: NodeJS.Timeout | undefined;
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
    this.#sendUpTo(partitions);
    await this.flush();
    const startMs = performance.now();
    this.#pauses = new Pauses(partitions, startMs);
    const tick = () => this.#sendUpTo(partitions + secondsSince(startMs) * recordsPerSecond);
    this.#timer = setInterval(tick, TICK_MS);
  }

  async flush(): Promise<void> {
    // Each failed send reports itself, and may do so just after the flush.
    await Promise.allSettled([this.#producer.flush()]);
    await setImmediate();
  }

  async stop(): Promise<Output<'stopSteady'>> {
    clearInterval(this.#timer);
    while (this.#acknowledged + this.#errors.length < this.#sent) await this.flush();
    await this.#producer.close();
    const pauseSeconds = this.#pauses?.longestSeconds ?? Number.NaN;
    return { records: this.#acknowledged, errors: this.#errors, pauseSeconds };
  }

  #sendUpTo(count: number): void {
    const { topic, partitions } = this.input;
    for (; this.#sent < count; this.#sent++) {
      const { key, value } = this.payload[this.#sent % this.payload.length] as PayloadRecord;
      const partition = this.#sent % partitions;
      this.#producer.send({ topic, partition, key, value }).then(this.#count, this.#fail);
    }
  }

  readonly #count = ({ partition }: { partition: number }) => {
    this.#acknowledged++;
    this.#pauses?.acknowledged(partition, performance.now());
  };

  readonly #fail = (error: unknown) => {
    this.#errors.push(String(error));
  };
}
