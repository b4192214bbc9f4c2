import { Consumer, type ConsumerRecord, DeadLetterError, type HandlerContext } from '@tailrace/consumer';
import { hasCode } from '@tailrace/errors';
import { type Clock, sleep } from '@tailrace/platform';
import { Driver, type DriverOptions, RETRY_PAUSE_MS } from '../driver.js';
import { decodePayload } from '../payload.js';
import { Violation } from '../violation.js';
import type { Attempt, GroupEvent, Report } from './events.js';
import { wiretap } from './wiretap.js';

export interface GroupNames {
  readonly group: string;
  readonly topic: string;
  readonly deadLetterTopic: string;
}

export const MEMBER_STYLES = ['run', 'batches', 'manual commits'] as const;

export interface MemberOptions extends DriverOptions, GroupNames {
  /** Its client id. */
  readonly name: string;
  readonly style: (typeof MEMBER_STYLES)[number];
  readonly instanceId?: string | undefined;
  readonly sessionTimeoutMs: number;
  readonly report: Report;
  /** When the consumer last had a chance to check its lease. Default: now. */
  readonly checkedAtMs?: () => number;
}

const RETRIES = 2;
/** Under `run`, every record whose number is a multiple of this fails every time. */
const POISON_EVERY = 23;
const DRAIN_MS = 300;

class HandlerFailure extends Error {}

/** An application in a group, with slow and failing handlers. It starts when it is made, and reports all it does. */
export class Member {
  readonly #options: MemberOptions;
  readonly #driver: Driver;
  readonly #clock: Clock;
  /** By partition, the latest. */
  readonly #grants = new Map<number, { readonly memberId: string; readonly epoch: number }>();
  #consumer: Consumer | undefined;
  #isClosing = false;

  constructor(options: MemberOptions) {
    this.#options = options;
    const platform = wiretap(options.platform(options.name), (event) => this.#overhear(event));
    this.#clock = platform.clock;
    this.#driver = new Driver({ ...options, platform: () => platform });
    this.#driver.watch(this.#live());
  }

  /** Rejects with an error that the faults do not explain, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await this.#consumer?.close({ drainMs: DRAIN_MS }).catch((error) => this.#tolerate(error));
  }

  /** As an application's supervisor would, it makes a new consumer whenever one fails. */
  async #live(): Promise<void> {
    const { name, group, topic, instanceId, sessionTimeoutMs, style } = this.#options;
    while (!this.#isClosing) {
      const consumerId = `${name}#${this.#driver.below(2 ** 32)}`;
      const consumer = new Consumer({
        ...this.#driver.client(name),
        topics: [topic],
        group,
        clientId: name,
        instanceId,
        sessionTimeoutMs,
        maxRecords: this.#driver.pick([3, 20]),
      });
      this.#consumer = consumer;
      try {
        await (style === 'run' ? this.#run(consumer, consumerId) : this.#loop(consumer, consumerId));
        if (!this.#isClosing) throw new Violation('unexpected error', `${name} stopped consuming unasked.`);
      } catch (error) {
        this.#tolerate(error);
        await consumer.close({ drainMs: DRAIN_MS }).catch((another) => this.#tolerate(another));
        await this.#driver.sleep(RETRY_PAUSE_MS);
      }
    }
  }

  #run(consumer: Consumer, name: string): Promise<void> {
    const driver = this.#driver;
    const handle = async (record: ConsumerRecord, { signal, attempt: number }: HandlerContext) => {
      const attempt = this.#attemptAt(record, name);
      this.#options.report({ type: 'started', ...attempt, atMs: this.#checkedAtMs() });
      try {
        await this.#work(driver.chance(0.7) ? signal : undefined);
        const isPoison = (decodePayload(record.value) ?? 0) % POISON_EVERY === 0;
        if (isPoison || driver.chance(0.05)) throw new HandlerFailure();
      } catch (error) {
        const isLast = error instanceof HandlerFailure && number > RETRIES && !signal.aborted;
        this.#options.report({ type: 'ended', ...attempt, outcome: isLast ? 'gave up' : 'failed' });
        throw error;
      }
      this.#options.report({ type: 'ended', ...attempt, outcome: 'handled' });
    };
    return consumer.run(handle, {
      concurrency: driver.pick([1, 4, 16, 16]),
      retries: RETRIES,
      backoffMs: 20,
      deadLetterTopic: this.#options.deadLetterTopic,
    });
  }

  async #loop(consumer: Consumer, name: string): Promise<void> {
    const isManual = this.#options.style === 'manual commits';
    const commit = (record?: ConsumerRecord) =>
      consumer.commit(record).catch((error) => this.#tolerate(error));
    for await (const records of consumer.batches({ commit: isManual ? 'manual' : 'auto' })) {
      const atMs = this.#checkedAtMs();
      const attempts = records.map((record) => this.#attemptAt(record, name));
      for (const [index, attempt] of attempts.entries()) {
        // Leaving the loop in the middle of a batch must commit none of the rest.
        if (this.#isClosing) return;
        this.#options.report({ type: 'started', ...attempt, atMs });
        await this.#work();
        this.#options.report({ type: 'ended', ...attempt, outcome: 'handled' });
        if (isManual && this.#driver.chance(0.2)) this.#driver.watch(commit(records[index]));
      }
      if (isManual) await this.#commitSurely(consumer);
    }
  }

  /** An application that gave up on its last commit would leave a lag for good. */
  async #commitSurely(consumer: Consumer): Promise<void> {
    await this.#driver.persist(this.#options.name, async () => {
      await consumer.commit().catch((error) => {
        if (!isLoss(error)) throw error;
      });
    });
  }

  async #work(signal?: AbortSignal): Promise<void> {
    const driver = this.#driver;
    if (driver.chance(0.3)) return;
    await sleep(this.#clock, driver.below(driver.chance(0.02) ? 1500 : 30), signal);
  }

  #attemptAt({ partition, offset, key }: ConsumerRecord, consumer: string): Attempt {
    const { memberId, epoch } = this.#grants.get(partition) ?? { memberId: consumer, epoch: -1 };
    return { consumer, memberId, partition, epoch, offset, key: key?.toString() ?? null };
  }

  #overhear(event: GroupEvent): void {
    if (event.type === 'granted' && event.epoch > (this.#grants.get(event.partition)?.epoch ?? -1)) {
      this.#grants.set(event.partition, event);
    }
    this.#options.report(event);
  }

  #checkedAtMs(): number {
    return this.#options.checkedAtMs?.() ?? this.#clock.monotonic();
  }

  #tolerate(error: unknown): void {
    if (isLoss(error) || (this.#isClosing && hasCode(error, 'CLOSED'))) return;
    this.#driver.tolerate(error instanceof DeadLetterError ? error.sendError : error, this.#options.name);
  }
}

/** Whether a member was told that it has lost a partition, or its place in the group. */
export function isLoss(error: unknown): boolean {
  return hasCode(error, 'PARTITION_REVOKED', 'UNKNOWN_MEMBER');
}
