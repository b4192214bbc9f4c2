import { invariant } from '@tailrace/errors';
import type { Fault } from '../experiments/faults.js';
import { checkReadBack } from '../payloads/checksum.js';
import type { Metrics } from '../report/metrics.js';
import type { Driver } from './driver.js';
import type { Lab } from './lab.js';
import type { Rig, Topic } from './rig.js';

const RECORDS_PER_SECOND = 5000;
/** Of load before a fault, after it, and after writes resume. Every partition has a turn within it. */
const MARGIN_SECONDS = 0.5;
const RECOVERY_TIMEOUT_MS = 60_000;

/** A cluster's topic under a steady load, and what faults do to its clients. */
export class Drill {
  readonly #driver: Driver;

  constructor(
    private readonly lab: Lab,
    private readonly rig: Rig,
    private topic: Topic,
  ) {
    this.#driver = rig.deployment.driver;
  }

  async warmUp(seconds: number): Promise<void> {
    const { errors } = await this.#underLoad(() => this.lab.sleep(seconds));
    refuse(errors);
  }

  /** Fails unless the repaired cluster holds exactly what was acknowledged. Each `turn` has the next victim. */
  async run(fault: Fault, turn: number): Promise<Metrics> {
    const { brokers } = this.rig.deployment;
    const { leaders } = await this.#settle();
    const victim = brokers[(leaders[turn % leaders.length] ?? 0) - 1];
    invariant(victim, 'some broker leads a partition and is not the active controller');
    const stage = { brokers, victim, settle: () => this.#settle() };

    if (fault.countsErrors) await this.#driver.call('startFollowing', { topic: this.topic.name });
    const sent = await this.#underLoad(async () => {
      await this.lab.sleep(MARGIN_SECONDS);
      await fault.strike(stage);
      await this.lab.sleep(MARGIN_SECONDS);
      await this.#driver.call('flushSteady', {}, RECOVERY_TIMEOUT_MS);
      await this.lab.sleep(MARGIN_SECONDS);
    });
    if (!fault.countsErrors) refuse(sent.errors);
    const read = fault.countsErrors
      ? await this.#driver.call('stopFollowing', {}, RECOVERY_TIMEOUT_MS)
      : undefined;
    await fault.repair?.(stage);
    await this.#settle();

    const errors = [...sent.errors, ...(read?.errors ?? [])];
    if (errors.length === 0) {
      if (read) checkReadBack(this.topic.load.records, this.topic.acknowledged, 'everyByte', read);
      await this.rig.consume(this.topic, {}, 'everyByte');
    } else {
      // A failed send may have been written, so this topic's checksum is no longer known.
      console.error(`The clients had ${errors.length} errors. The first: ${errors[0]}`);
      await this.rig.deleteTopic(this.topic);
      this.topic = await this.rig.createTopic(this.topic.load);
    }
    return { pauseSeconds: sent.pauseSeconds, clientErrors: errors.length };
  }

  async #underLoad(step: () => Promise<void>) {
    const { name, load, acknowledged } = this.topic;
    const { payloadPath, partitions } = load;
    const input = { topic: name, payloadPath, partitions, recordsPerSecond: RECORDS_PER_SECOND };
    await this.#driver.call('startSteady', input, RECOVERY_TIMEOUT_MS);
    await step();
    const result = await this.#driver.call('stopSteady', {}, RECOVERY_TIMEOUT_MS);
    acknowledged.push(result.records);
    return result;
  }

  #settle() {
    return this.#driver.call('settle', { topic: this.topic.name }, RECOVERY_TIMEOUT_MS);
  }
}

function refuse(errors: readonly string[]): void {
  if (errors.length > 0) throw new Error(`${errors.length} sends failed. The first: ${errors[0]}`);
}
