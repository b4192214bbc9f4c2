import { TailraceError } from '@tailrace/errors';
import {
  coordinatingPartition,
  type DataCall,
  GROUPS_TOPIC,
  type Partition,
  quote,
  TRANSACTIONS_TOPIC,
} from '@tailrace/rpc';
import { GROUP, TRANSACTION } from '../guard/asker.js';
import { type NameKind, UnknownNameError } from '../guard/unknown-name.js';
import { type Exchange, type LeaderAnswer, passedOn, splitAnswers } from './leader-queries.js';
import type { Sources } from './offsets.js';

/** Reaches the coordinators of one kind, which are the leaders of an internal topic's partitions. */
class Coordinators {
  readonly #topic: string;
  readonly #kind: NameKind;

  constructor(topic: string, kind: NameKind) {
    this.#topic = topic;
    this.#kind = kind;
  }

  /** A request for each partition, so that one which is still replaying hides nothing of the others. */
  async callAll<Response>(
    { state, leaders }: Sources,
    call: DataCall<{ partitions: number[] }, Response>,
    signal: AbortSignal,
  ): Promise<{ replies: Response[]; errors: TailraceError[] }> {
    const partitions = state.topicNamed(this.#topic)?.partitions ?? [];
    const exchange = callEach(call, ({ partition }) => ({ partitions: [partition] }));
    const { answered, errors } = splitAnswers(await leaders.ask(partitions, exchange, signal));
    return { replies: answered.map(({ answer }) => answer), errors };
  }

  /** Undefined when the coordinator does not know the name, or the internal topic has yet to come into being. */
  async call<Request, Response>(
    { state, leaders }: Sources,
    name: string,
    call: DataCall<Request, Response>,
    request: Request,
    signal: AbortSignal,
  ): Promise<Response | undefined> {
    const partitions = state.topicNamed(this.#topic)?.partitions;
    const partition = partitions?.[coordinatingPartition(name, partitions.length)];
    if (!partition) return undefined;
    const exchange = callEach(call, () => request);
    const [{ answer }] = (await leaders.ask([partition], exchange, signal)) as [LeaderAnswer<Response>];
    if (!(answer instanceof TailraceError)) return answer;
    if (answer.code === this.#kind.unknownCode) return undefined;
    throw passedOn(answer, `The coordinator of ${this.#kind.noun} ${quote(name)} is not available.`);
  }

  unknown(name: string, known: readonly string[]): TailraceError {
    return new UnknownNameError(this.#kind, name, known);
  }
}

export const groupCoordinators = new Coordinators(GROUPS_TOPIC, {
  noun: 'group',
  unknownCode: 'UNKNOWN_GROUP',
  rightToSee: GROUP.describe,
});
export const transactionCoordinators = new Coordinators(TRANSACTIONS_TOPIC, {
  noun: 'transactional id',
  unknownCode: 'UNKNOWN_TRANSACTION',
  rightToSee: TRANSACTION.describe,
});

function callEach<Request, Response>(
  call: DataCall<Request, Response>,
  requestOf: (partition: Partition) => Request,
): Exchange<Response> {
  const asAnswer = (error: unknown) => {
    if (error instanceof TailraceError) return error;
    throw error;
  };
  return (connection, partitions) =>
    Promise.all(partitions.map((partition) => connection.call(call, requestOf(partition)).catch(asAnswer)));
}
