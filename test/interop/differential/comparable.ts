import { type ApiName, apiByKey, KafkaError, kafkaErrorName } from '@tailrace/kafka-protocol';
import { batchesOf, type Fetched } from './fetched-batches.js';
import type { Side } from './side.js';

export type Tree = { readonly [field: string]: unknown };

/** Every topic and group of a sequence starts with this, then the sequence's own name and a dash. */
export const NAME_PREFIX = 'seed';

/** Text for people, and what belongs to one installation. Only whether it is there is compared. */
const FREE_FIELDS = new Set(['clusterId', 'logDir', 'totalBytes', 'usableBytes', 'transactionStartTimeMs']);
/** Kafka fills these or leaves them null or empty by no rule. */
const MESSAGE_FIELDS = new Set(['errorMessage', 'batchIndexErrorMessage', 'documentation']);
/** A member only hands these back, so they may count from anywhere. */
const EPOCH_FIELDS = new Set(['memberEpoch', 'groupEpoch', 'assignmentEpoch']);
const TIME_FIELDS = new Set(['timestamp', 'lastTimestamp']);
const HOUR_MS = 60 * 60 * 1000;
/** What tells apart the elements of a list, by preference. */
const KEY_FIELDS = [
  ...['apiKey', 'name', 'topic', 'topicName', 'resourceName', 'groupId', 'memberId', 'topicId'],
  ...['partitionIndex', 'partition', 'index', 'transactionalId', 'producerId'],
  ...['user', 'mechanism', 'entityType', 'key'],
];
/** Kafka answers these in the order of the request. Its other lists come out of hash tables, or are shuffled. */
const ORDERED_APIS = new Set<ApiName>(['OffsetForLeaderEpoch', 'FindCoordinator', 'LeaveGroup']);
const ORDERED_FIELDS = new Set(['synonyms']);

/** A list whose order means nothing, by the keys of its elements. */
export class Keyed extends Map<string, unknown> {}

/** A reply, already in aliases, without what two correct brokers may choose differently. */
export function comparable(api: ApiName, reply: unknown, side: Side, ownPrefix: string): unknown {
  const ownPort = Number(side.broker.address.split(':')[1]);

  function visit(value: unknown, field: string): unknown {
    if (MESSAGE_FIELDS.has(field)) return 'any text';
    if (FREE_FIELDS.has(field)) return [null, '', -1].includes(value as never) ? value : 'given';
    if (field === 'sessionId') return value === 0 ? 'none' : 'given';
    if (EPOCH_FIELDS.has(field) && (value as number) > 0) return 'given';
    if (TIME_FIELDS.has(field) && isRecent(value as number)) return 'by its clock';
    // Kafka checks batches together, and picks between these two by the version of any one of their requests.
    if (field === 'errorCode' && value === KafkaError.TRANSACTION_ABORTABLE) return 'INVALID_TXN_STATE';
    if (field === 'errorCode') return kafkaErrorName(value as number) ?? value;
    if (field === 'apiKey') return apiByKey(value as number)?.name ?? value;
    if (field === 'port' && value === ownPort) return 'its own';
    if (Buffer.isBuffer(value)) return value.toString('hex');
    if (Array.isArray(value)) return visitList(value, field);
    if (typeof value !== 'object' || value === null) return value;
    if (!('abortedTransactions' in value)) return visitFields(value);
    const { records, abortedTransactions, ...rest } = value as Fetched;
    return { ...visitFields(rest), records: records && batchesOf(records, abortedTransactions ?? [], side) };
  }

  function visitFields(struct: object): Tree {
    return Object.fromEntries(Object.entries(struct).map(([name, each]) => [name, visit(each, name)]));
  }

  function visitList(list: unknown[], field: string): unknown {
    if (ORDERED_APIS.has(api) || ORDERED_FIELDS.has(field)) return list.map((each) => visit(each, ''));
    // Which partitions a member gets is up to the assignor. How many it gets is not.
    if (api.startsWith('ConsumerGroup') && field === 'partitions') return new Set(list).size;
    const keyed = new Keyed();
    for (const element of list.map((each) => visit(each, ''))) {
      let key = keyOf(element);
      if (key.startsWith(NAME_PREFIX) && !key.startsWith(ownPrefix)) continue;
      // Kafka names a fetched topic a second time for the partitions that it does not know.
      const earlier = api === 'Fetch' && field === 'responses' ? (keyed.get(key) as Tree) : undefined;
      if (earlier) {
        for (const entry of (element as Tree).partitions as Keyed)
          (earlier.partitions as Keyed).set(...entry);
        continue;
      }
      while (keyed.has(key)) key += ' again';
      keyed.set(key, element);
    }
    return keyed;
  }

  return visit(reply, '');
}

function keyOf(element: unknown): string {
  if (typeof element !== 'object') return String(element);
  const { entity } = element as { entity?: Keyed };
  if (entity)
    return [...entity]
      .map(([type, part]) => `${(part as Tree).entityName ?? '~default'} as ${type}`)
      .sort()
      .join();
  const values = KEY_FIELDS.map((field) => (element as Tree)[field]);
  return String(values.find((value) => value !== undefined && value !== null && value !== '') ?? '');
}

function isRecent(timeMs: number): boolean {
  return Math.abs(Date.now() - timeMs) < HOUR_MS;
}
