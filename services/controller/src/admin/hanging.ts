import { fromWireError, TailraceError } from '@tailrace/errors';
import {
  DataCalls,
  type OpenTransaction,
  type Partition,
  type PartitionRef,
  type PartitionTransaction,
  type TransactionStatus,
} from '@tailrace/rpc';
import pLimit from 'p-limit';
import { checkNotBehind } from '../metadata/history.js';
import { keyOf } from '../partitions/names.js';
import { distinct, type Exchange, splitAnswers } from './leader-queries.js';
import type { Sources } from './offsets.js';
import { idOf, inspectTransaction, isUnfinished, listStatuses } from './transactions.js';

const INSPECTIONS_AT_ONCE = 8;

interface Sighting extends OpenTransaction {
  readonly partition: Partition;
}

/**
 * What the partitions hold open, and which of it no coordinator will end.
 *
 * A coordinator lists a partition from before a transaction's first batch there until its marker has committed. So one
 * that a partition holds open both before and after the coordinators said that they do not list it hangs. Without the
 * second look, so would any that ended between the questions.
 */
export async function judgeOpenTransactions(
  sources: Sources,
  partitions: readonly Partition[],
  signal: AbortSignal,
): Promise<{ transactions: PartitionTransaction[]; errors: TailraceError[] }> {
  // Outdated metadata may lack the coordinators.
  checkNotBehind(sources.state.cluster);
  const before = await look(sources, partitions, signal);
  if (before.sightings.length === 0) return { transactions: [], errors: before.errors };

  const { ids, awaited, errors } = await askCoordinators(sources, before.sightings, signal);
  const isAwaited = ({ partition, producerId }: Sighting) =>
    awaited.has(producerKeyOf(partition, producerId));
  const suspects = before.sightings.filter((each) => !isAwaited(each));
  const after = await look(sources, [...new Set(suspects.map(({ partition }) => partition))], signal);
  const stillOpen = new Set(after.sightings.map(identityOf));

  const transactions = before.sightings.flatMap((sighting) => {
    const { partition, ...open } = sighting;
    const topic = sources.state.topics.get(partition.topicId)?.topic.name;
    if (topic === undefined) return [];
    const found = {
      topic,
      partition: partition.partition,
      ...open,
      transactionalId: ids.get(open.producerId) ?? '',
    };
    if (isAwaited(sighting)) return [{ ...found, hanging: false }];
    if (!after.answered.has(keyOf(partition))) return [found];
    if (!stillOpen.has(identityOf(sighting))) return [];
    return [errors.length > 0 ? found : { ...found, hanging: true }];
  });
  return { transactions, errors: distinct([...before.errors, ...errors, ...after.errors]) };
}

const askForOpen: Exchange<OpenTransaction[]> = async (connection, partitions) => {
  const reply = await connection.call(DataCalls.openTransactions, {
    partitions: partitions.map(({ topicId, partition }) => ({ topicId, partition })),
  });
  return reply.partitions.map(({ failure, transactions }) =>
    failure ? fromWireError(failure) : transactions,
  );
};

async function look(
  { leaders }: Sources,
  partitions: readonly Partition[],
  signal: AbortSignal,
): Promise<{ sightings: Sighting[]; answered: Set<string>; errors: TailraceError[] }> {
  const { answered, errors } = splitAnswers(await leaders.ask(partitions, askForOpen, signal));
  return {
    sightings: answered.flatMap(({ partition, answer }) => answer.map((open) => ({ ...open, partition }))),
    answered: new Set(answered.map(({ partition }) => keyOf(partition))),
    errors,
  };
}

/** Gives the producers' transactional ids, and the keys of the markers that their coordinators have yet to deliver. */
async function askCoordinators(
  sources: Sources,
  sightings: readonly Sighting[],
  signal: AbortSignal,
): Promise<{ ids: Map<number, string>; awaited: Set<string>; errors: TailraceError[] }> {
  const producerIds = new Set(sightings.map(({ producerId }) => producerId));
  const { statuses, errors } = await listStatuses(sources, signal);
  const concerned = statuses.filter((status) => producerIds.has(producerIdOf(status)));
  const awaited = new Set<string>();
  await pLimit(INSPECTIONS_AT_ONCE).map(concerned.filter(isUnfinished), async (listed) => {
    try {
      const status = await inspectTransaction(sources, idOf(listed), signal);
      for (const partition of status?.partitions ?? [])
        awaited.add(producerKeyOf(partition, producerIdOf(listed)));
    } catch (error) {
      if (signal.aborted || !(error instanceof TailraceError)) throw error;
      errors.push(error);
    }
  });
  return { ids: new Map(concerned.map((status) => [producerIdOf(status), idOf(status)])), awaited, errors };
}

function producerIdOf({ producer }: TransactionStatus): number {
  return producer?.producerId ?? -1;
}

function identityOf({ partition, producerId, firstOffset }: Sighting): string {
  return `${producerKeyOf(partition, producerId)}/${firstOffset}`;
}

function producerKeyOf(partition: PartitionRef, producerId: number): string {
  return `${keyOf(partition)}/${producerId}`;
}
