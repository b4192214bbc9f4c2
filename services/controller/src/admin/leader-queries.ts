import { Connection } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, sleep } from '@tailrace/platform';
import type { Endpoint, Partition } from '@tailrace/rpc';
import pLimit from 'p-limit';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';

const TIMEOUTS = { connectTimeoutMs: 2_000, requestTimeoutMs: 5_000 };
/** A leader may read a batch for each partition of a request, one by one. Short requests side by side overlap those reads. */
const PARTITIONS_PER_EXCHANGE = 50;
const EXCHANGES_AT_ONCE = 8;
const ATTEMPTS = 5;
const RETRY_AFTER_MS = 100;

export interface LeaderAnswer<Answer> {
  /** As it was when its leader was asked. */
  partition: Partition;
  answer: Answer | TailraceError;
}

/** Asks one shard about some of the partitions that it leads, and gives an answer or an error for each, in order. */
export type Exchange<Answer> = (
  connection: Connection,
  partitions: readonly Partition[],
) => Promise<(Answer | TailraceError)[]>;

/** Parts the partitions that were answered for from the distinct reasons why the others were not. */
export function splitAnswers<Answer>(all: readonly LeaderAnswer<Answer>[]): {
  answered: { partition: Partition; answer: Answer }[];
  errors: TailraceError[];
} {
  const answered: { partition: Partition; answer: Answer }[] = [];
  const errors: TailraceError[] = [];
  for (const { partition, answer } of all) {
    if (answer instanceof TailraceError) errors.push(answer);
    else answered.push({ partition, answer });
  }
  return { answered, errors: distinct(errors) };
}

export function distinct(errors: readonly TailraceError[]): TailraceError[] {
  return [...new Map(errors.map((error) => [error.message, error])).values()];
}

/** A leader's error, for the controller's own client, which would take UNREACHABLE to mean this controller. */
export function passedOn(error: TailraceError, whenAway: string): TailraceError {
  return error.retriable ? new TailraceError('UNAVAILABLE', `${whenAway} ${error.message}`) : error;
}

/** Asks partitions' leaders what the controller does not keep: their offsets, groups and transactions. */
export class LeaderQueries {
  readonly #platform: ControllerOptions['platform'];
  readonly #state: ClusterState;

  constructor(platform: ControllerOptions['platform'], state: ClusterState) {
    this.#platform = platform;
    this.#state = state;
  }

  /** One answer for each partition, in order. A leader that is down or frozen costs only its own partitions theirs. */
  async ask<Answer>(
    partitions: readonly Partition[],
    exchange: Exchange<Answer>,
    signal: AbortSignal,
  ): Promise<LeaderAnswer<Answer>[]> {
    const omitted = new TailraceError(
      'PROTOCOL_VIOLATION',
      'The leader left the partition out of its reply.',
    );
    const all: LeaderAnswer<Answer>[] = partitions.map((partition) => ({ partition, answer: omitted }));
    let open = all;
    for (let attempt = 1; ; attempt++) {
      const asked = [...this.#byShard(open)].map(([shard, queries]) =>
        this.#askShard(shard, queries, exchange, signal),
      );
      // A leader that has only just been chosen needs a moment before it can answer.
      open = (await Promise.all(asked))
        .flat()
        .filter(({ answer }) => answer instanceof TailraceError && answer.retriable);
      if (open.length === 0 || attempt === ATTEMPTS) return all;
      await sleep(this.#platform.clock, RETRY_AFTER_MS, signal);
    }
  }

  /** Those with no live leader are left out, and get their error here. */
  #byShard<Query extends LeaderAnswer<unknown>>(queries: readonly Query[]): Map<Endpoint, Query[]> {
    const byShard = new Map<Endpoint, Query[]>();
    const errors = new Map<string, TailraceError>();
    for (const query of queries) {
      const { topicId, partition } = query.partition;
      query.partition = this.#state.topics.get(topicId)?.partitions[partition] ?? query.partition;
      const { leader, replicas } = query.partition;
      const broker = this.#state.brokers.get(leader);
      const replica = replicas.find(({ brokerId }) => brokerId === leader);
      const endpoint = broker?.live && replica && broker.shards[replica.shard]?.main;
      if (!endpoint) {
        const reason = this.#whyOffline(query.partition);
        if (!errors.has(reason)) errors.set(reason, new TailraceError('UNAVAILABLE', reason));
        query.answer = errors.get(reason);
      } else if (byShard.has(endpoint)) byShard.get(endpoint)?.push(query);
      else byShard.set(endpoint, [query]);
    }
    return byShard;
  }

  #whyOffline({ inSync, eligible }: Partition): string {
    const down = [...inSync, ...eligible].filter((id) => !this.#state.brokers.get(id)?.live);
    return down.map((id) => `Broker ${id} is down.`).join(' ') || 'The partition has no leader.';
  }

  /** Fills in the answers. Returns the queries if the shard is worth asking again, and none if it cannot be reached. */
  async #askShard<Answer>(
    shard: Endpoint,
    queries: readonly LeaderAnswer<Answer>[],
    exchange: Exchange<Answer>,
    signal: AbortSignal,
  ): Promise<readonly LeaderAnswer<Answer>[]> {
    let connection: Connection | undefined;
    try {
      connection = await Connection.open(shard, { platform: this.#platform, ...TIMEOUTS }, { signal });
      await abortable(exchangeAll(connection, queries, exchange), signal);
      return connection.isOpen ? queries : [];
    } catch (error) {
      if (signal.aborted || !(error instanceof TailraceError)) throw error;
      for (const query of queries) query.answer = error;
      return [];
    } finally {
      connection?.close();
    }
  }
}

async function exchangeAll<Answer>(
  connection: Connection,
  queries: readonly LeaderAnswer<Answer>[],
  exchange: Exchange<Answer>,
): Promise<void> {
  const lots = Array.from({ length: Math.ceil(queries.length / PARTITIONS_PER_EXCHANGE) }, (_, lot) =>
    queries.slice(lot * PARTITIONS_PER_EXCHANGE, (lot + 1) * PARTITIONS_PER_EXCHANGE),
  );
  await pLimit(EXCHANGES_AT_ONCE).map(lots, async (lot) => {
    const answers = await exchange(
      connection,
      lot.map(({ partition }) => partition),
    );
    for (const [index, query] of lot.entries()) query.answer = answers[index] ?? query.answer;
  });
}
