import { Producer } from '@tailrace/producer';
import type { PayloadRecord } from '../payloads/payload-file.js';
import { Circle } from './circle.js';
import { type Client, type Input, secondsSince, type Timed } from './commands.js';

/** Producers that each commit one small transaction after another. Between them they go round the payload. */
export class Transactor {
  readonly #producers: Producer[];
  readonly #topic: string;
  readonly #circle: Circle<readonly PayloadRecord[]>;

  constructor(
    client: Client,
    { topic, compression, settings }: Input<'openProducer'>,
    payload: readonly PayloadRecord[],
  ) {
    const size = Number(settings.transactionRecords);
    this.#producers = Array.from(
      { length: Number(settings.producers) },
      (_, index) => new Producer({ ...client, compression, transactionalId: `${topic}-${index}` }),
    );
    this.#topic = topic;
    this.#circle = new Circle(
      Array.from({ length: payload.length / size }, (_, index) =>
        payload.slice(index * size, (index + 1) * size),
      ),
    );
  }

  async produce(minimums: Input<'produce'>): Promise<Timed> {
    const startMs = performance.now();
    const steps = this.#circle.until(minimums);
    let records = 0;
    const transact = async (producer: Producer) => {
      for (const step of steps) {
        await producer.transaction((tx) => tx.sendMany(this.#topic, step));
        records += step.length;
      }
    };
    await Promise.all(this.#producers.map(transact));
    return { records, seconds: secondsSince(startMs) };
  }

  async close(): Promise<void> {
    await Promise.all(this.#producers.map((producer) => producer.close()));
  }
}
