// Many clients in one process, each with one call in flight. kafka/Crowd.java does the same.

import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { type PayloadRecord, readPayloadFile } from '../payloads/payload-file.js';
import { type Input, secondsSince, type Timed } from './commands.js';

type Step = () => Promise<unknown>;

/** Its consumers last until the process ends. */
export class Crowd {
  readonly #steps: Step[] = [];
  readonly #producers: Producer[] = [];
  readonly #consumers: Consumer[] = [];

  constructor(private readonly brokers: string[]) {}

  async gatherProducers({ topic, payloadPath, size }: Input<'gatherProducers'>): Promise<void> {
    const payload = await readPayloadFile(payloadPath);
    let sent = 0;
    while (this.#steps.length < size) {
      const producer = new Producer({ brokers: this.brokers, compression: 'none' });
      this.#producers.push(producer);
      this.#steps.push(() => {
        const { key, value } = payload[sent++ % payload.length] as PayloadRecord;
        return producer.send({ topic, key, value });
      });
    }
  }

  async closeProducers(): Promise<void> {
    this.#steps.length = 0;
    await Promise.all(this.#producers.splice(0).map((producer) => producer.close()));
  }

  async gatherGroups({ topic, size }: Input<'gatherGroups'>): Promise<void> {
    const joins = Array.from({ length: size }, (_, index) => this.#join(topic, `group-${index}`));
    await Promise.all(joins);
  }

  async drive(seconds: number): Promise<Timed> {
    const startMs = performance.now();
    let records = 0;
    const repeat = async (step: Step) => {
      do {
        await step();
        records++;
      } while (secondsSince(startMs) < seconds);
    };
    await Promise.all(this.#steps.map(repeat));
    return { records, seconds: secondsSince(startMs) };
  }

  async sumCommits(): Promise<{ sum: number }> {
    const commits = await Promise.all(this.#consumers.map((consumer) => consumer.committed()));
    return { sum: commits.flat().reduce((sum, { offset }) => sum + offset, 0) };
  }

  async #join(topic: string, group: string): Promise<void> {
    const consumer = new Consumer({ brokers: this.brokers, topics: [topic], group, from: 'latest' });
    // A loop that waits at the end of the topic keeps the member in its group. Its failure ends the process.
    void consumer.batches({ commit: 'manual' }).next();
    await consumer.positions();
    let offset = 0;
    this.#consumers.push(consumer);
    this.#steps.push(() => consumer.commit({ topic, partition: 0, offset: ++offset }));
  }
}
