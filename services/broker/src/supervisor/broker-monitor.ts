import { type Monitored, promptly, type Sample, samplesOf } from '@tailrace/metrics';
import type { Clock } from '@tailrace/platform';
import type { MetadataUpdate } from '@tailrace/rpc';
import type { ShardHandle } from '../shard/shard.js';

const SHARD_TIMEOUT_MS = 2000;

const PHASES = {
  recovering: 'is recovering its logs',
  joining: 'has yet to join its cluster',
  serving: undefined,
  stopping: 'is stopping',
};

interface ShardProbe {
  isStalled(): Promise<boolean | undefined>;
  samples(): Promise<Sample[] | undefined>;
}

/** The one judge of a broker's health, for its endpoint and for `tailrace health`. It also gathers the shards' metrics. */
export class BrokerMonitor implements Monitored {
  readonly #id: number;
  readonly #clock: Clock;
  readonly #link: { readonly isAnswered: boolean };
  /** By shard. */
  readonly #probes: ShardProbe[] = [];
  #phase: keyof typeof PHASES = 'recovering';
  #isFenced = false;

  constructor(id: number, clock: Clock, link: { readonly isAnswered: boolean }) {
    this.#id = id;
    this.#clock = clock;
    this.#link = link;
  }

  /** In the order of their numbers. */
  addShard(shard: Pick<ShardHandle, 'isStalled' | 'samples'>): void {
    this.#probes.push({
      isStalled: promptly(this.#clock, SHARD_TIMEOUT_MS, () => shard.isStalled()),
      samples: promptly(this.#clock, SHARD_TIMEOUT_MS, () => shard.samples()),
    });
  }

  enter(phase: keyof typeof PHASES): void {
    if (this.#phase !== 'stopping') this.#phase = phase;
  }

  hear({ brokers }: Pick<MetadataUpdate, 'brokers'>): void {
    const own = brokers.find(({ id }) => id === this.#id);
    if (own) this.#isFenced = !own.live;
  }

  /** A restart would only make a recovery or a clean stop take longer. */
  async whyNotLive(): Promise<string | undefined> {
    if (this.#phase === 'recovering' || this.#phase === 'stopping') return undefined;
    const stalls = await Promise.all(this.#probes.map((probe) => probe.isStalled()));
    const shard = stalls.findIndex((isStalled) => isStalled !== false);
    if (shard < 0) return undefined;
    const problem = stalls[shard] ? 'waits for a disk that makes no progress' : 'does not answer';
    return `Shard ${shard} of broker ${this.#id} ${problem}.`;
  }

  /** The shards serve without a controller, so the lack of one is no reason. */
  async whyNotReady(): Promise<string | undefined> {
    const state = PHASES[this.#phase] ?? (this.#isFenced ? 'has been fenced by the controller' : undefined);
    return state ? `Broker ${this.#id} ${state}.` : this.whyNotLive();
  }

  async samples(): Promise<Sample[]> {
    const broker = this.#id;
    const [whyNotReady, ofShards] = await Promise.all([
      this.whyNotReady(),
      Promise.all(this.#probes.map((probe) => probe.samples())),
    ]);
    return [
      ...samplesOf(
        { broker },
        { tailrace_broker_ready: !whyNotReady, tailrace_broker_controller_reachable: this.#link.isAnswered },
      ),
      ...ofShards.flatMap((samples, shard) => [
        ...samplesOf({ broker, shard }, { tailrace_shard_up: samples !== undefined }),
        ...(samples ?? []),
      ]),
    ];
  }
}
