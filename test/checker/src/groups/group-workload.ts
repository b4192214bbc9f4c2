import { clientSettings, lookUpOffsets, Router } from '@tailrace/connection';
import { DEAD_LETTER_HEADERS } from '@tailrace/consumer';
import { hasCode, TailraceError } from '@tailrace/errors';
import { Producer, SendError } from '@tailrace/producer';
import { type DataCall, DataCalls, GROUPS_TOPIC, type GroupInspectResponse, GroupState } from '@tailrace/rpc';
import { callCoordinator } from '../call-partition.js';
import { Driver, type DriverOptions } from '../driver.js';
import { encodePayload } from '../payload.js';
import type { GroupEvent } from './events.js';
import { GroupHistory } from './group-history.js';
import type { GroupNames } from './member.js';
import { wiretap } from './wiretap.js';

export interface GroupWorkloadOptions extends DriverOptions, GroupNames {
  /** Both topics must exist, be empty, and have no other writer. */
  readonly partitions: number;
  /** About how long the producer rests between records. */
  readonly pauseMs: number;
  /** Brings in the events that members have reported and that have not yet reached `record`. */
  readonly catchUp?: () => void;
}

export interface GroupCounts {
  handled: number;
  deadLetters: number;
  handovers: number;
  /** Commits that were sent for a member after it had lost the partition, and were answered. */
  zombieCommits: number;
}

const KEYS_PER_PARTITION = 4;
const MAX_PENDING_RECORDS = 100;
const OBSERVE_INTERVAL_MS = 250;
const ZOMBIE_INTERVAL_MS = 400;
/** The share of heartbeats and commits that arrive a second time. */
const ECHO_SHARE = 0.1;
const ECHO_DELAYS_MS = [1, 50, 500, 3000];

/**
 * All that surrounds a group's members: their records, an observer of their commits, late copies of their requests, and
 * commits in the names of those that have lost a partition. It starts when it is made.
 */
export class GroupWorkload {
  readonly counts: GroupCounts = { handled: 0, deadLetters: 0, handovers: 0, zombieCommits: 0 };
  /** The `host:port` that last answered as the coordinator. */
  coordinator: string | undefined;
  readonly #options: GroupWorkloadOptions;
  readonly #driver: Driver;
  readonly #history: GroupHistory;
  readonly #producer: Producer;
  readonly #observer: Router;
  readonly #meddler: Router;
  /** By partition. */
  readonly #acknowledgedEnds: number[] = [];
  #standing: GroupInspectResponse | undefined;
  #pendingCount = 0;
  #isHealed = false;

  constructor(options: GroupWorkloadOptions) {
    this.#options = options;
    const driver = new Driver(options);
    this.#driver = driver;
    this.#history = new GroupHistory(options.topic);
    this.growTo(options.partitions);
    this.#producer = new Producer(driver.client('group-producer'));
    this.#observer = new Router(clientSettings(driver.client('group-observer')));
    const client = driver.client('meddler');
    const platform = wiretap(client.platform, (event) => {
      options.catchUp?.();
      if (event.type !== 'sent') this.record(event);
    });
    this.#meddler = new Router(clientSettings({ ...client, platform }));
    for (const work of [this.#produce(), this.#observe(), this.#haunt()]) driver.watch(work);
  }

  /** Rejects with the first `Violation`, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  /** Takes every event of every member, in the order in which they happened. */
  readonly record = (event: GroupEvent): void => {
    try {
      if (event.type === 'sent') this.#driver.watch(this.#echo(event.frameType, event.body));
      else this.#history.apply(event);
      if (event.type === 'granted') this.counts.handovers = this.#history.lostSpells.length;
      if (event.type === 'ended' && event.outcome === 'handled') this.counts.handled++;
    } catch (error) {
      this.#driver.fail(error);
    }
  };

  /** Takes in partitions that have been added to the topic. */
  growTo(partitions: number): void {
    while (this.#acknowledgedEnds.length < partitions) this.#acknowledgedEnds.push(0);
  }

  /**
   * Call it once the faults have healed, with these members running. Within the time, the group must be stable with
   * just them, and have committed every partition to its end. Rejects with a `Violation` otherwise, and closes.
   */
  async finish(timeoutMs: number, members: readonly string[]): Promise<void> {
    const driver = this.#driver;
    this.#isHealed = true;
    let obstacle: string | undefined = `${this.#options.topic} takes no records`;
    const settle = async () => {
      await driver.until(() => this.#pendingCount === 0);
      for (const partition of this.#acknowledgedEnds.keys()) {
        while (!(await this.#send(partition))) await driver.sleep(OBSERVE_INTERVAL_MS);
      }
      while (obstacle) {
        await driver.sleep(OBSERVE_INTERVAL_MS);
        await driver.persist('the observer', async () => {
          obstacle = await this.#unsettled(members);
        });
      }
      obstacle = 'the dead letters cannot be read';
      await this.#checkDeadLetters();
    };
    try {
      await driver.within(timeoutMs, () => String(obstacle), settle());
    } finally {
      driver.close();
      this.#observer.close();
      this.#meddler.close();
      await this.#producer.close({ signal: driver.closing }).catch(() => {});
    }
  }

  async #produce(): Promise<void> {
    const driver = this.#driver;
    while (!this.#isHealed) {
      const partition = driver.below(this.#acknowledgedEnds.length);
      const count = Math.min(1 + driver.below(6), MAX_PENDING_RECORDS - this.#pendingCount);
      for (let left = count; left > 0; left--) driver.watch(this.#send(partition));
      await driver.rest(this.#options.pauseMs * count || OBSERVE_INTERVAL_MS);
    }
  }

  /** Resolves with whether the record was acknowledged. */
  async #send(partition: number): Promise<boolean> {
    const driver = this.#driver;
    const key = driver.chance(0.1) ? null : `${partition}-${driver.below(KEYS_PER_PARTITION)}`;
    const value = encodePayload(driver.below(2 ** 30), 0);
    this.#pendingCount++;
    try {
      const { offset } = await this.#producer.send({ topic: this.#options.topic, partition, key, value });
      this.#acknowledgedEnds[partition] = Math.max(offset + 1, this.#acknowledgedEnds[partition] ?? 0);
      return true;
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      driver.tolerate(error, `the producer of ${this.#options.topic}`);
      return false;
    } finally {
      this.#pendingCount--;
    }
  }

  async #observe(): Promise<void> {
    const { group, catchUp } = this.#options;
    for (;;) {
      await this.#driver.sleep(OBSERVE_INTERVAL_MS);
      await this.#driver.persist('the observer of the group', async () => {
        const floors = this.#history.partitions.map(({ floor }) => floor);
        const standing = await this.#call(this.#observer, DataCalls.groupInspect, { group }).catch(
          (error) => {
            if (!hasCode(error, 'UNKNOWN_GROUP', 'UNKNOWN_TOPIC')) throw error;
            return undefined;
          },
        );
        catchUp?.();
        for (const [partition, floor] of floors.entries()) {
          this.#history.partition(partition).observed(committedIn(standing, partition), floor);
        }
        this.#standing = standing;
      });
    }
  }

  /** A real zombie knows better than to try, so this one does it for them, with a sequence that cannot be stale. */
  async #haunt(): Promise<void> {
    const { group } = this.#options;
    while (!this.#isHealed) {
      await this.#driver.rest(ZOMBIE_INTERVAL_MS);
      const lost = this.#history.lostSpells;
      const topicId = this.#standing?.partitions[0]?.topicId;
      if (lost.length === 0 || !topicId) continue;
      const { memberId, partition, epoch, startOffset, newest } = this.#driver.pick(lost);
      const commit = {
        topicId,
        partition,
        grantEpoch: epoch,
        position: { offset: startOffset, lastEpoch: undefined },
      };
      const sequence = (newest?.sequence ?? 0) + 1;
      if (await this.#meddle(DataCalls.groupCommit, { group, memberId, sequence, partitions: [commit] })) {
        this.counts.zombieCommits++;
      }
    }
  }

  async #echo(frameType: number, body: string): Promise<void> {
    if (this.#isHealed || !this.#driver.chance(ECHO_SHARE)) return;
    await this.#driver.rest(this.#driver.pick(ECHO_DELAYS_MS));
    const call: DataCall<unknown, unknown> =
      frameType === DataCalls.groupCommit.type ? DataCalls.groupCommit : DataCalls.groupHeartbeat;
    await this.#meddle(call, call.request.decode(Buffer.from(body, 'base64')));
  }

  /** Resolves with whether the coordinator answered. The wiretap sees to it that the answer is checked. */
  async #meddle<Request>(call: DataCall<Request, unknown>, request: Request): Promise<boolean> {
    try {
      await this.#call(this.#meddler, call, request);
      return true;
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      return !error.retriable;
    }
  }

  async #call<Request, Response>(
    router: Router,
    call: DataCall<Request, Response>,
    request: Request,
  ): Promise<Response> {
    const { leader, response } = await callCoordinator(
      router,
      GROUPS_TOPIC,
      this.#options.group,
      call,
      request,
    );
    this.coordinator = leader;
    return response;
  }

  /** Says what keeps the group from being settled, if anything does. */
  async #unsettled(members: readonly string[]): Promise<string | undefined> {
    const { topic } = this.#options;
    const standing = this.#standing;
    const present = standing?.members.map(({ terms }) => terms?.clientId).sort();
    if (String(present) !== String([...members].sort())) return `the group has [${present}] for [${members}]`;
    if (standing?.summary?.state !== GroupState.GROUP_STATE_STABLE) return 'the group is still rebalancing';
    const lookups = this.#acknowledgedEnds.map((_, partition) => ({ topic, partition }));
    for (const { partition, endOffset } of await lookUpOffsets(this.#observer, lookups, {
      timeoutMs: 1000,
    })) {
      const end = Math.max(endOffset, this.#acknowledgedEnds[partition] ?? 0);
      const committed = committedIn(standing, partition);
      if (committed < end) return `${topic}/${partition} is committed to ${committed} of ${end}`;
    }
    return undefined;
  }

  async #checkDeadLetters(): Promise<void> {
    const letters = (await this.#driver.readAll(this.#options.deadLetterTopic)).map(({ headers }) => {
      const number = (name: string) => Number(headers.find(({ key }) => key === name)?.value);
      return { partition: number(DEAD_LETTER_HEADERS.partition), offset: number(DEAD_LETTER_HEADERS.offset) };
    });
    this.counts.deadLetters = letters.length;
    for (const [partition, ledger] of this.#history.partitions.entries()) {
      const own = letters.filter((letter) => letter.partition === partition);
      ledger.finish(new Set(own.map(({ offset }) => offset)));
    }
  }
}

function committedIn(standing: GroupInspectResponse | undefined, partition: number): number {
  return standing?.partitions.find((each) => each.partition === partition)?.committed?.offset ?? 0;
}
