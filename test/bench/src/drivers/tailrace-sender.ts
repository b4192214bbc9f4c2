import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { Producer, type Transaction } from '@tailrace/producer';
import { type FormedRecord, inForm, SERDES } from '../payloads/forms.js';
import type { PayloadRecord } from '../payloads/payload-file.js';
import { Circle, stepsOf } from './circle.js';
import { type Client, type Input, secondsSince, type Timed } from './commands.js';

type Step = readonly FormedRecord[];
type Target = Transaction<unknown, unknown> | Producer<unknown, unknown>;

/** Sends a payload in a circle, by the `call` that its settings name. A failed send ends the process, and so the run. */
export class Sender {
  readonly #producer: Producer<unknown, unknown>;
  readonly #topic: string;
  readonly #call: unknown;
  readonly #circle: Circle<Step>;
  /** How long each transaction sends for, or 0 without transactions. */
  readonly #transactionMs: number;
  readonly #overlaps: boolean;
  #acknowledged = 0;

  constructor(
    client: Client,
    { topic, compression, form = 'bytes', settings }: Input<'openProducer'>,
    payload: readonly PayloadRecord[],
  ) {
    this.#transactionMs = Number(settings.transactionMs ?? 0);
    this.#overlaps = Boolean(settings.overlap);
    const transactionalId = this.#transactionMs > 0 ? topic : undefined;
    this.#producer = new Producer({ ...client, compression, serde: SERDES[form], transactionalId });
    this.#topic = topic;
    this.#call = settings.call;
    const steps = settings.call === 'awaited' ? payload.map((record) => [record]) : stepsOf(payload);
    this.#circle = new Circle(steps.map((step) => inForm(form, step)));
  }

  async produce(minimums: Input<'produce'>): Promise<Timed> {
    this.#acknowledged = 0;
    const startMs = performance.now();
    const steps = this.#circle.until(minimums);
    if (this.#call === 'stream') await this.#writeToStream(steps);
    else if (this.#call === 'awaited') await this.#awaitEach(steps);
    else if (this.#transactionMs > 0) await this.#sendInTransactions(minimums);
    else await this.#sendInBulk(this.#producer, steps);
    await this.#producer.flush();
    // The last records' own promises may settle just after the flush.
    await setImmediate();
    return { records: this.#acknowledged, seconds: secondsSince(startMs) };
  }

  close(): Promise<void> {
    return this.#producer.close();
  }

  async #sendInBulk(target: Target, steps: Iterable<Step>): Promise<void> {
    for (const step of steps) {
      if (this.#call === 'sendMany') this.#sendMany(target, step);
      else if (this.#call === 'callback') this.#sendEachWithCallback(step);
      else this.#sendEach(target, step);
      await target.ready();
    }
  }

  async #sendInTransactions({ minRecords, minSeconds }: Input<'produce'>): Promise<void> {
    const startMs = performance.now();
    const each = { minRecords: 1, minSeconds: this.#transactionMs / 1000 };
    const body = (tx: Target) => this.#sendInBulk(tx, this.#circle.until(each));
    let last: Promise<void> | undefined;
    while (this.#acknowledged < minRecords || secondsSince(startMs) < minSeconds) {
      const after = this.#overlaps ? last : undefined;
      last = this.#producer.transaction(body, { after });
      await (this.#overlaps ? after : last);
    }
    await last;
  }

  async #writeToStream(steps: Iterable<Step>): Promise<void> {
    const stream = this.#producer.stream({ topic: this.#topic });
    let written = 0;
    for (const step of steps) {
      for (const record of step) {
        if (!stream.write(record)) await once(stream, 'drain');
      }
      written += step.length;
    }
    await finished(stream.end());
    this.#acknowledged = written;
  }

  async #awaitEach(steps: Iterable<Step>): Promise<void> {
    for (const [record] of steps) {
      await this.#producer.send({ topic: this.#topic, ...record });
      this.#acknowledged++;
    }
  }

  #sendEach(target: Target, records: Step): void {
    const topic = this.#topic;
    for (const { key, value, headers } of records) {
      target.send({ topic, key, value, headers }).then(this.#countOne);
    }
  }

  #sendEachWithCallback(records: Step): void {
    const topic = this.#topic;
    for (const { key, value, headers } of records) {
      this.#producer.send({ topic, key, value, headers }, this.#countOrThrow);
    }
  }

  #sendMany(target: Target, records: Step): void {
    target.sendMany(this.#topic, records).then(() => {
      this.#acknowledged += records.length;
    });
  }

  readonly #countOrThrow = (error: Error | null) => {
    if (error) throw error;
    this.#acknowledged++;
  };

  readonly #countOne = () => {
    this.#acknowledged++;
  };
}
