import type { ApiName, RequestOf } from '@tailrace/kafka-protocol';
import { isInternalTopic } from '@tailrace/rpc';
import type { Keyed, Tree } from './comparable.js';
import type { Mismatch } from './mismatches.js';

/** A mismatch, with the exchange in which it was found. */
export interface Found extends Mismatch {
  readonly api: ApiName;
  readonly version: number;
  readonly mistake: string | undefined;
  readonly situation: string | undefined;
  readonly request: Tree;
  readonly replies: readonly [kafka: Tree, tailrace: Tree];
}

/** The docs repeat each name and reason word for word. */
export interface Difference {
  readonly name: string;
  readonly reason: string;
  explains(found: Found): boolean;
}

const MAX_LONG = '9223372036854775807';
const WEEK_MS = '604800000';
const TOPIC_SOURCE = 1;
const MAX_TIMESTAMP = -3;

/** Kafka's, then Tailrace's. */
const DEFAULTS: Record<string, [string, string]> = {
  'retention.ms': [WEEK_MS, '-1'],
  'max.message.bytes': ['1048588', '1114112'],
  'max.compaction.lag.ms': [MAX_LONG, WEEK_MS],
  'flush.messages': [MAX_LONG, '1'],
  'flush.ms': [MAX_LONG, '0'],
  'message.timestamp.after.max.ms': ['3600000', MAX_LONG],
};

function is(found: Found, field: RegExp, kafka: unknown, tailrace: unknown): boolean {
  return field.test(found.field) && found.kafka === kafka && found.tailrace === tailrace;
}

function codes(found: Found, kafka: string, tailrace: string): boolean {
  return is(found, /errorCode$/, kafka, tailrace);
}

function after({ mistake }: Found, ...mistakes: string[]): boolean {
  return mistakes.includes(mistake as string);
}

function groupIn(reply: Tree, { keys }: Found): Tree | undefined {
  return (reply.groups as Keyed | undefined)?.get(keys[0] as string) as Tree | undefined;
}

function fetched(reply: Tree) {
  const topics = [...(reply.responses as Keyed).values()] as Tree[];
  const partitions = topics.flatMap((topic) => [...(topic.partitions as Keyed).values()] as Tree[]);
  return partitions.map(
    (each) => each.records as { batches: { sizeBytes: number }[]; cutBatchBytes: number },
  );
}

/** Whether only one broker sent a batch, and Tailrace kept to the response's limit as Kafka defines it. */
function sharesOutOtherwise({ field, request, replies }: Found): boolean {
  if (field !== 'responses.partitions.records.batches') return false;
  const sizes = fetched(replies[1]).flatMap(({ batches }) => batches.map((batch) => batch.sizeBytes));
  return (
    sizes.length === 1 || (sizes.length > 1 && sizes.reduce((a, b) => a + b) <= (request.maxBytes as number))
  );
}

/** Whether Kafka went on to this partition after an earlier one whose next batch was too large for what was left. */
function kafkaPassedOneOver({ request, replies, keys }: Found): boolean {
  const { maxBytes, topics } = request as RequestOf<'Fetch'>;
  let passedOver = false;
  for (const { topic, topicId, partitions } of topics) {
    const key = (replies[0].responses as Keyed).has(topic) ? topic : topicId;
    const answers = ((replies[0].responses as Keyed).get(key) as Tree).partitions as Keyed;
    for (const { partition, fetchOffset } of partitions) {
      if (key === keys[0] && String(partition) === keys[1]) return passedOver;
      const { highWatermark, records } = answers.get(String(partition)) as Tree;
      const gotNothing = (records as { batches: unknown[] }).batches.length === 0;
      passedOver ||= gotNothing && fetchOffset < (highWatermark as number) && maxBytes < 2 ** 20;
    }
  }
  return false;
}

export const DIFFERENCES: readonly Difference[] = [
  {
    name: 'Fewer APIs are advertised, and no feature but `transaction.version`',
    reason:
      "Only what is served is advertised. ApiVersions stops at 4, and AddPartitionsToTxn at 3, the last that clients send. Kafka's other feature levels have no meaning here",
    explains: (found) =>
      found.api === 'ApiVersions' &&
      ((/^(apiKeys|supportedFeatures|finalizedFeatures)$/.test(found.field) &&
        found.keys[0] !== 'transaction.version' &&
        found.tailrace === undefined) ||
        (found.keys[0] === 'ApiVersions' && is(found, /maxVersion/, 5, 4)) ||
        (found.keys[0] === 'AddPartitionsToTxn' && is(found, /maxVersion/, 5, 3)) ||
        (found.field === 'finalizedFeaturesEpoch' && found.tailrace === 0)),
  },
  {
    name: 'The internal topics are `__groups` and `__transactions`, not `__consumer_offsets` and `__transaction_state`',
    reason: 'Their records have other formats, which tools must not take for those of Kafka',
    explains: ({ field, keys, kafka, tailrace }) =>
      field.endsWith('topics') &&
      ((/^__(consumer_offsets|transaction_state)$/.test(keys.at(-1) ?? '') && !tailrace) ||
        (isInternalTopic(keys.at(-1) ?? '') && !kafka)),
  },
  {
    name: 'A Metadata reply that refuses topic ids before version 12 still lists the brokers',
    reason: 'A client that believed an empty list would have nobody left to ask',
    explains: ({ api, version, mistake, field, replies }) =>
      api === 'Metadata' &&
      version < 12 &&
      mistake !== undefined &&
      (replies[0].brokers as Keyed).size === 0 &&
      /^(brokers|clusterId|controllerId|.*AuthorizedOperations)$/.test(field),
  },
  {
    name: 'Topics named `a.b` and `a_b` can both exist',
    reason: "Kafka refuses the second because its metrics' names would collide",
    explains: (found) =>
      found.api === 'CreateTopics' &&
      /c[._]d$/.test(found.keys[0] ?? '') &&
      codes(found, 'INVALID_TOPIC_EXCEPTION', 'NONE'),
  },
  {
    name: `These defaults differ: ${Object.keys(DEFAULTS)
      .map((name) => `\`${name}\``)
      .join(', ')}`,
    reason:
      'Nothing is deleted unasked, a value of 1 MiB fits, a quiet topic is still compacted, every write is synced, and any timestamp is kept',
    explains: (found) => {
      const values = DEFAULTS[found.keys[1] ?? ''];
      const source = found.within.configSource ?? found.within.source;
      return (
        values !== undefined && source !== TOPIC_SOURCE && is(found, /configs.(synonyms.)?value$/, ...values)
      );
    },
  },
  {
    name: "A topic's defaults do not come from broker settings, and those cannot be changed",
    reason:
      'A topic behaves alike on every broker. So a default has one synonym, and no source but `DEFAULT_CONFIG`',
    explains: (found) =>
      (after(found, "a broker's setting") && codes(found, 'NONE', 'INVALID_REQUEST')) ||
      (found.keys[1] === 'num.partitions' && is(found, /configSource$/, 5, 4)) ||
      (found.keys[1] === 'min.insync.replicas' && is(found, /configSource$/, 3, 5)) ||
      (/synonyms(.name|.source)?$/.test(found.field) &&
        [found.within, found.kafka, found.tailrace].every((each) => (each as Tree)?.source !== TOPIC_SOURCE)),
  },
  {
    name: 'Some values of [settings](configuration.md#topic-settings) get `INVALID_CONFIG`',
    reason:
      'A value that would not be honoured is refused, as is a `min.insync.replicas` with which no write could succeed',
    explains: (found) =>
      codes(found, 'NONE', 'INVALID_CONFIG') &&
      after(
        found,
        'compression by the broker',
        'timestamps by the broker',
        'unclean elections',
        'a huge batch limit',
        'more in sync than replicas',
      ),
  },
  {
    name: 'Settings take units, and segments under 1 MiB. Values are given back in one spelling',
    reason: "Kafka's clients get the same rules as Tailrace's own",
    explains: (found) =>
      (after(found, 'a unit', 'a small segment') && codes(found, 'INVALID_CONFIG', 'NONE')) ||
      is(found, /value$/, '1.0', '1') ||
      is(found, /value$/, 'delete,compact', 'compact,delete'),
  },
  {
    name: 'An unknown codec or batch format gets `INVALID_RECORD`, and an unknown operation on a setting `INVALID_REQUEST`',
    reason:
      "Kafka's `UNKNOWN_SERVER_ERROR` blames the broker, and its `CORRUPT_MESSAGE` invites a retry that cannot succeed",
    explains: (found) =>
      (after(found, 'an unknown codec') && codes(found, 'UNKNOWN_SERVER_ERROR', 'INVALID_RECORD')) ||
      (after(found, 'a future format') && codes(found, 'CORRUPT_MESSAGE', 'INVALID_RECORD')) ||
      (after(found, 'an unknown operation') && codes(found, 'UNKNOWN_SERVER_ERROR', 'INVALID_REQUEST')),
  },
  {
    name: 'Timestamps in the far future are taken, and a batch marked `LogAppendTime` is refused',
    reason:
      "Records keep their producer's timestamps. Retention goes by the broker's clock, so they can do no harm",
    explains: (found) =>
      (after(found, 'a timestamp in the far future') && codes(found, 'INVALID_TIMESTAMP', 'NONE')) ||
      (after(found, "the broker's timestamp type") && codes(found, 'NONE', 'INVALID_RECORD')),
  },
  {
    name: "A new producer's first batch must have sequence 0",
    reason:
      'Any other means that an earlier batch is missing. Only a producer that the log may have forgotten is excused',
    explains: (found) =>
      after(found, 'a first batch in mid-sequence') && codes(found, 'NONE', 'OUT_OF_ORDER_SEQUENCE_NUMBER'),
  },
  {
    name: 'A batch that a compacted topic refuses has no list of the records that lack a key',
    reason: 'The whole batch fails either way, the message says why, and the reply stays small',
    explains: (found) =>
      after(found, 'a null key') && found.field.endsWith('recordErrors') && !found.tailrace,
  },
  {
    name: 'The reply to a repeated batch has no append time',
    reason:
      "It equals the first reply. Kafka puts the batch's greatest timestamp there, which clients take for the broker's",
    explains: (found) =>
      after(found, 'a repeat of the last batch', 'a repeat of an earlier batch') &&
      found.field.endsWith('logAppendTimeMs') &&
      found.tailrace === -1,
  },
  {
    name: 'A fetch never ends in part of a batch',
    reason: 'Clients throw that part away. Its room goes to the other partitions',
    explains: (found) =>
      (found.field.endsWith('cutBatchBytes') && found.tailrace === 0) ||
      (sharesOutOtherwise(found) &&
        !found.kafka &&
        fetched(found.replies[0]).some((each) => each.cutBatchBytes > 0)),
  },
  {
    name: 'A full fetch response serves first the partitions that have waited longest, and ends at the first that does not fit',
    reason:
      'None starves, even when a client has no session and always names them in one order, and no read is spent on the last few bytes',
    explains: (found) =>
      sharesOutOtherwise(found) &&
      (found.situation === 'a tight fetch follows others' || (!found.tailrace && kafkaPassedOneOver(found))),
  },
  {
    name: 'The offset of the greatest timestamp is never that of a deleted record',
    reason: "A fetch from Kafka's answer would be out of range",
    explains: ({ api, field, keys, within, request }) => {
      if (api !== 'ListOffsets' || !/(offset|timestamp|leaderEpoch)$/.test(field)) return false;
      const topic = (request.topics as Tree[]).find(({ name }) => name === keys[0]) as Tree;
      const query = (topic.partitions as Tree[]).find(
        (each) => each.partitionIndex === within.partitionIndex,
      );
      const offset = within.offset as number;
      return query?.timestamp === MAX_TIMESTAMP && offset >= 0 && offset < (query.startOffset as number);
    },
  },
  {
    name: 'A group that a request names twice is answered once',
    reason: 'A short request cannot ask for a huge reply',
    explains: (found) =>
      after(found, 'a repeated group') && found.keys[0]?.endsWith(' again') === true && !found.tailrace,
  },
  {
    name: 'The empty group id always gets `INVALID_GROUP_ID`',
    reason:
      'Kafka still lets old clients keep offsets under it, where unrelated programs overwrite each other',
    explains: (found) =>
      after(found, 'an empty group id') &&
      (codes(found, 'NONE', 'INVALID_GROUP_ID') || codes(found, 'GROUP_ID_NOT_FOUND', 'INVALID_GROUP_ID')),
  },
  {
    name: 'Any negative offset that is committed reads back as -1',
    reason: "All of them mean that there is no offset, and Tailrace's consumer shares the position",
    explains: (found) => is(found, /committedOffset$/, -5, -1),
  },
  {
    name: 'A group that is left with neither members nor offsets may go at once',
    reason: 'Kafka removes it too, at its next sweep',
    explains: (found) =>
      after(found, 'a group that has nothing left') &&
      (is(found, /groupState$/, 'Empty', 'Dead') || codes(found, 'NONE', 'GROUP_ID_NOT_FOUND')),
  },
  {
    name: 'During a rebalance, OffsetDelete goes by what members subscribe to now',
    reason: 'Kafka goes by the last generation, and so deletes offsets that a newcomer is about to read',
    explains: (found) =>
      found.situation === 'members are rejoining' &&
      (codes(found, 'NONE', 'GROUP_SUBSCRIBED_TO_TOPIC') ||
        codes(found, 'GROUP_SUBSCRIBED_TO_TOPIC', 'NONE')),
  },
  {
    name: "A classic static member whose restart causes a rebalance is not shown with its predecessor's assignment",
    reason: 'It is never given that assignment',
    explains: (found) =>
      found.field === 'groups.members.memberAssignment' &&
      groupIn(found.replies[0], found)?.groupState !== 'Stable' &&
      found.within.memberId !== `${found.within.clientId}#0` &&
      found.tailrace === '',
  },
  {
    name: 'DescribeGroups also describes groups of the newer protocol',
    reason: "Many tools know no other request, and would not see those groups or Tailrace's own",
    explains: (found) =>
      found.api === 'DescribeGroups' &&
      groupIn(found.replies[1], found)?.protocolData === 'uniform' &&
      groupIn(found.replies[0], found)?.groupState === 'Dead',
  },
  {
    name: 'Members of the newer protocol are told to heartbeat every 100 or 500 ms, not every 5 s',
    reason: 'They hear of a change only when they ask, so partitions move sooner',
    explains: (found) => [100, 500].some((ms) => is(found, /^heartbeatIntervalMs$/, 5000, ms)),
  },
  {
    name: 'Members of the newer protocol get their assignment with every new epoch, and new partitions while they still let go of others',
    reason: "Tailrace's assignor grants a partition as soon as it is free",
    explains: ({ api, field, kafka, request }) =>
      api === 'ConsumerGroupHeartbeat' &&
      ((field === 'assignment' && kafka === null) ||
        (field === 'assignment.topicPartitions' && !kafka && request.subscribedTopicNames !== undefined)),
  },
  {
    name: 'A group of the newer protocol is never in the state `Assigning`',
    reason: 'The target is worked out at once, and not at the next heartbeat',
    explains: (found) =>
      found.situation === 'members have yet to hear of a change' &&
      (is(found, /groupState$/, 'Assigning', 'Reconciling') ||
        (found.field.includes('targetAssignment') &&
          groupIn(found.replies[0], found)?.groupState === 'Assigning')),
  },
  {
    name: "A static member of the newer protocol does not inherit its predecessor's rack",
    reason: 'It may have been started elsewhere',
    explains: (found) => found.within.instanceId !== null && is(found, /members.rackId$/, 'rack', null),
  },
  {
    name: 'A heartbeat of the newer protocol to a group that is gone gets `UNKNOWN_MEMBER_ID`',
    reason: "The member then joins again. Kafka's `GROUP_ID_NOT_FOUND` stops it",
    explains: (found) =>
      found.api === 'ConsumerGroupHeartbeat' &&
      after(found, 'an unknown group') &&
      codes(found, 'GROUP_ID_NOT_FOUND', 'UNKNOWN_MEMBER_ID'),
  },
  {
    name: "A marker's coordinator epoch, which DescribeProducers shows too, counts its producer's transactions",
    reason: 'So a late marker cannot end a later transaction, even when both come from one coordinator',
    explains: ({ field, kafka, tailrace }) =>
      field.endsWith('coordinatorEpoch') && kafka === 0 && (tailrace as number) > 0,
  },
  {
    name: "DescribeProducers gives the time of a producer's last batch by the broker's clock",
    reason: "`kafka-transactions find-hanging` goes by it, and a record's own timestamp can be of any age",
    explains: ({ field, tailrace }) => field.endsWith('lastTimestamp') && tailrace === 'by its clock',
  },
  {
    name: 'A search by time passes over markers',
    reason: "A marker has the broker's time, so among older records it would end the search too soon",
    explains: ({ api, field, within }) =>
      api === 'ListOffsets' &&
      within.timestamp === 'by its clock' &&
      /(offset|timestamp|leaderEpoch)$/.test(field),
  },
  {
    name: 'InitProducerId waits for the transaction that it aborts, as EndTxn waits for its markers, for up to 2 s',
    reason:
      'The outcome can be read when the reply comes, and the client need not poll through `CONCURRENT_TRANSACTIONS`',
    explains: (found) =>
      after(found, 'a transaction open') && codes(found, 'CONCURRENT_TRANSACTIONS', 'NONE'),
  },
  {
    name: 'A producer whose transactional id now has another producer id is told that it is fenced',
    reason:
      "It has been replaced. Kafka's `INVALID_PRODUCER_ID_MAPPING` is kept for an id that has been forgotten",
    explains: (found) =>
      after(found, 'the id of another producer') &&
      ['PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH'].some((code) =>
        codes(found, 'INVALID_PRODUCER_ID_MAPPING', code),
      ),
  },
  {
    name: "A transaction's batches need `acks=all`",
    reason: 'Otherwise a transaction could commit without a batch that a change of leader has lost',
    explains: (found) =>
      after(found, 'a transaction with acks of 1') && codes(found, 'NONE', 'INVALID_REQUIRED_ACKS'),
  },
  {
    name: 'WriteTxnMarkers only aborts, and only a transaction that hangs',
    reason: 'To end in one partition a transaction that its coordinator may still commit would tear it',
    explains: (found) =>
      after(found, 'a transaction that does not hang') && codes(found, 'NONE', 'INVALID_TXN_STATE'),
  },
  {
    name: 'SASL to a cluster without authentication passes the handshake, and then gets `SASL_AUTHENTICATION_FAILED`',
    reason: "Only that reply can say that authentication is off. Kafka's `ILLEGAL_SASL_STATE` names no cause",
    explains: (found) =>
      codes(
        found,
        'ILLEGAL_SASL_STATE',
        found.api === 'SaslHandshake' ? 'NONE' : 'SASL_AUTHENTICATION_FAILED',
      ),
  },
];

export function differenceFor(found: Found): Difference | undefined {
  return DIFFERENCES.find((difference) => difference.explains(found));
}
