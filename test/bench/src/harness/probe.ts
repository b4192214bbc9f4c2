import type { Percentiles, Settings, StampedDepth } from '../drivers/commands.js';
import { checkReadBack } from '../payloads/checksum.js';
import { type Driver, startDriver } from './driver.js';
import type { Lab } from './lab.js';
import type { Rig, Topic } from './rig.js';

/** Of load before the timing, for the consumer to connect and catch up. */
const LEAD_IN_SECONDS = 0.5;
const DRAIN_TIMEOUT_MS = 120_000;
const NO_KEY = Buffer.alloc(0);

export interface SteadyLoad {
  readonly recordsPerSecond: number;
  /** For Kafka's producer. */
  readonly settings?: Settings;
  /** How much of each value the consumer looks at: every byte, unless given. */
  readonly depth?: StampedDepth;
}

/** A producer that sends by the clock and a consumer that times each record, in a process each. */
export class Probe {
  /** The rig's own client sends, unless another is given. */
  static async open(lab: Lab, rig: Rig, sender = rig.deployment.driver): Promise<Probe> {
    const receiver = startDriver(lab, sender.program);
    await receiver.call('load', {});
    return new Probe(lab, sender, receiver);
  }

  private constructor(
    private readonly lab: Lab,
    readonly sender: Driver,
    readonly receiver: Driver,
  ) {}

  /**
   * Keeps the load on an empty topic while `step` runs, and answers with the latencies since the last `take`.
   * Fails unless the consumer received exactly the values that were acknowledged.
   */
  async run(
    topic: Topic,
    { recordsPerSecond, settings = {}, depth = 'everyByte' }: SteadyLoad,
    step: () => Promise<unknown>,
  ) {
    const { payloadPath, compression } = topic.load;
    await this.receiver.call('startReceiving', { topic: topic.name, depth });
    await this.sender.call('startStamped', {
      topic: topic.name,
      payloadPath,
      compression,
      recordsPerSecond,
      settings,
    });
    await this.lab.sleep(LEAD_IN_SECONDS);
    await this.take();
    await step();

    const { records } = await this.sender.call('stopStamped', {}, DRAIN_TIMEOUT_MS);
    return { ...(await this.#finish(topic, records, depth)), verifiedRecords: records };
  }

  /** Reads a finished run's topic again, and checks every byte of its values. */
  async readBack(topic: Topic, records: number): Promise<void> {
    await this.receiver.call('startReceiving', { topic: topic.name, depth: 'everyByte' });
    await this.#finish(topic, records, 'everyByte');
  }

  async #finish(topic: Topic, records: number, depth: StampedDepth): Promise<Percentiles> {
    const received = await this.receiver.call('stopReceiving', { records }, DRAIN_TIMEOUT_MS);
    const values = topic.load.records.map(({ value }) => ({ key: NO_KEY, value }));
    checkReadBack(values, [records], depth, received);
    return this.take();
  }

  /** The latencies since the last call, or since the lead-in. */
  take(): Promise<Percentiles> {
    return this.receiver.call('takeLatencies', {});
  }
}
