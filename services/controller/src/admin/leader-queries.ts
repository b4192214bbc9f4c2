import { Connection } from '@tailrace/connection';
import { fromWireError, TailraceError, toWireError } from '@tailrace/errors';
import { abortable, sleep } from '@tailrace/platform';
import { DataCalls, type Endpoint, OffsetsAnswer, type Partition } from '@tailrace/rpc';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';

const TIMEOUTS = { connectTimeoutMs: 2_000, requestTimeoutMs: 5_000 };
const QUERIES_PER_REQUEST = 2_000;
const ATTEMPTS = 5;
const RETRY_AFTER_MS = 100;

export interface LeaderAnswer {
  /** As it was when its leader was asked. */
  partition: Partition;
  answer: OffsetsAnswer;
}

/** Asks partitions' leaders what the controller does not keep: their offsets. */
export class LeaderQueries {
  readonly #platform: ControllerOptions['platform'];
  readonly #state: ClusterState;

  constructor(platform: ControllerOptions['platform'], state: ClusterState) {
    this.#platform = platform;
    this.#state = state;
  }

  /** One answer for each partition, in order. A leader that cannot be asked gives answers with a failure. */
  async offsets(
    partitions: readonly Partition[],
    signal: AbortSignal,
    timestamp?: number,
  ): Promise<LeaderAnswer[]> {
    const all = partitions.map((partition) => ({ partition, answer: OffsetsAnswer.create() }));
    let open = all;
    for (let attempt = 1; ; attempt++) {
      const asked = [...this.#byShard(open)].map(([shard, queries]) =>
        this.#ask(shard, queries, signal, timestamp),
      );
      // A leader that has only just been chosen needs a moment before it can answer.
      open = (await Promise.all(asked))
        .flat()
        .filter(({ answer }) => answer.failure && fromWireError(answer.failure).retriable);
      if (open.length === 0 || attempt === ATTEMPTS) return all;
      await sleep(this.#platform.clock, RETRY_AFTER_MS, signal);
    }
  }

  /** Those with no live leader are left out, and get their failure here. */
  #byShard(queries: readonly LeaderAnswer[]): Map<Endpoint, LeaderAnswer[]> {
    const leaderless = failed(new TailraceError('UNAVAILABLE', 'The partition has no live leader.'));
    const byShard = new Map<Endpoint, LeaderAnswer[]>();
    for (const query of queries) {
      const { topicId, partition } = query.partition;
      query.partition = this.#state.topics.get(topicId)?.partitions[partition] ?? query.partition;
      const { leader, replicas } = query.partition;
      const broker = this.#state.brokers.get(leader);
      const replica = replicas.find(({ brokerId }) => brokerId === leader);
      const endpoint = broker?.live && replica && broker.shards[replica.shard]?.main;
      if (!endpoint) query.answer = leaderless;
      else if (byShard.has(endpoint)) byShard.get(endpoint)?.push(query);
      else byShard.set(endpoint, [query]);
    }
    return byShard;
  }

  /** Fills in the answers. Returns the queries if the shard answered them, and none if it could not be reached. */
  async #ask(
    shard: Endpoint,
    queries: readonly LeaderAnswer[],
    signal: AbortSignal,
    timestamp: number | undefined,
  ): Promise<readonly LeaderAnswer[]> {
    let connection: Connection | undefined;
    try {
      connection = await Connection.open(shard, { platform: this.#platform, ...TIMEOUTS }, { signal });
      for (let start = 0; start < queries.length; start += QUERIES_PER_REQUEST) {
        const some = queries.slice(start, start + QUERIES_PER_REQUEST);
        const partitions = some.map(({ partition: { topicId, partition, leaderEpoch } }) => ({
          topicId,
          partition,
          leaderEpoch,
          timestamp,
        }));
        const reply = await abortable(connection.call(DataCalls.offsets, { partitions }), signal);
        for (const [index, query] of some.entries()) {
          query.answer =
            reply.partitions[index] ??
            failed(
              new TailraceError('PROTOCOL_VIOLATION', 'The leader left the partition out of its reply.'),
            );
        }
      }
      return queries;
    } catch (error) {
      if (signal.aborted || !(error instanceof TailraceError)) throw error;
      const answer = failed(error);
      for (const query of queries) query.answer = answer;
      return [];
    } finally {
      connection?.close();
    }
  }
}

function failed(error: TailraceError): OffsetsAnswer {
  return OffsetsAnswer.create({ failure: toWireError(error) });
}
