import { APIS, type ApiName, apiByKey } from '@tailrace/kafka-protocol';
import { Parted, type Sent, Sequence } from './sequence.js';
import { access } from './sequences/access.js';
import { classicGroups } from './sequences/classic-groups.js';
import { cluster } from './sequences/cluster.js';
import { configs } from './sequences/configs.js';
import { consumerGroups } from './sequences/consumer-groups.js';
import { logs } from './sequences/logs.js';
import { offsets } from './sequences/offsets.js';
import { topics } from './sequences/topics.js';
import { newerTransactions, olderTransactions } from './sequences/transactions.js';
import { type Broker, Side } from './side.js';

export const SEQUENCES = {
  cluster,
  topics,
  configs,
  access,
  logs,
  offsets,
  classicGroups,
  consumerGroups,
  olderTransactions,
  newerTransactions,
};

type Range = { readonly minVersion: number; readonly maxVersion: number };
type Advertised = ReadonlyMap<number, Range>;

/** Two brokers, and what all the sequences sent to them have found and covered. */
export class Trial {
  readonly kafka: Broker;
  readonly tailrace: Broker;
  readonly differencesSeen = new Set<string>();
  readonly #advertised: readonly [kafka: Advertised, tailrace: Advertised];
  readonly #covered = new Set<string>();
  /** The first of each sort. */
  readonly #failures = new Map<string, string>();

  static async between(kafka: Broker, tailrace: Broker): Promise<Trial> {
    return new Trial(kafka, tailrace, [await advertisedBy(kafka), await advertisedBy(tailrace)]);
  }

  private constructor(kafka: Broker, tailrace: Broker, advertised: [Advertised, Advertised]) {
    this.kafka = kafka;
    this.tailrace = tailrace;
    this.#advertised = advertised;
  }

  get failures(): string[] {
    return [...this.#failures.values()];
  }

  /** What Tailrace advertises and no sequence has tried. */
  get gaps(): string[] {
    const wanted = [...this.#advertised[1].keys()].flatMap((key) => {
      const api = apiByKey(key)?.name;
      if (!api) return `API ${key}`;
      // With no access control, both brokers refuse these.
      const success = /^Sasl|Acls$/.test(api) ? [] : [`${api} succeeding`];
      return [...success, `${api} mistaken`, ...this.versionsOf(api).map((each) => `${api} v${each}`)];
    });
    return wanted.filter((each) => !this.#covered.has(each));
  }

  /** Those that both brokers serve. Both advertise Produce from 0, for librdkafka's sake, and serve it from 3. */
  versionsOf(api: ApiName): number[] {
    const ranges = this.#advertised.map((advertised) => advertised.get(APIS[api].key));
    const from = Math.max(APIS[api].minVersion, ...ranges.map((range) => range?.minVersion ?? 0));
    const through = Math.min(...ranges.map((range) => range?.maxVersion ?? -1));
    return Array.from({ length: through - from + 1 }, (_, index) => from + index);
  }

  async run(kind: keyof typeof SEQUENCES, seed: number): Promise<void> {
    const sequence = new Sequence(this, kind, seed);
    try {
      await SEQUENCES[kind](sequence);
    } catch (error) {
      if (!(error instanceof Parted)) sequence.fail(String(error), (error as Error).stack ?? '');
    } finally {
      await Promise.all(sequence.sides.map((side) => side.close()));
    }
  }

  count({ api, version, mistake }: Sent, succeeded: boolean): void {
    this.#covered.add(`${api} v${version}`);
    if (mistake) this.#covered.add(`${api} mistaken`);
    else if (succeeded) this.#covered.add(`${api} succeeding`);
  }

  fail(signature: string, report: string): void {
    if (!this.#failures.has(signature)) this.#failures.set(signature, report);
  }
}

async function advertisedBy(broker: Broker): Promise<Advertised> {
  const side = new Side(broker);
  const { apiKeys } = await side.ask('ApiVersions', {}, 0);
  await side.close();
  return new Map(apiKeys.map((api) => [api.apiKey, api]));
}
