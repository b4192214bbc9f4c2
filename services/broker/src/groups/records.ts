import {
  encodeMessage,
  GroupRecordKey,
  GroupRecordKind,
  MemberTerms,
  type MessageCodec,
  StoredAssignment,
  StoredClassicMember,
  StoredDeparture,
  StoredEpoch,
  StoredGeneration,
  StoredOffset,
  StoredPendingOffset,
  StoredShare,
  StoredSubscription,
  StoredTopic,
} from '@tailrace/rpc';
import type { RecordCodec } from '../machines/state-log.js';
import { decodeVersioned, encodeVersioned } from '../machines/versioned.js';

interface Values {
  offset: StoredOffset;
  pendingOffset: StoredPendingOffset;
  epoch: StoredEpoch;
  subscription: StoredSubscription;
  topic: StoredTopic;
  terms: MemberTerms;
  assignment: StoredAssignment;
  departure: StoredDeparture;
  generation: StoredGeneration;
  classicMember: StoredClassicMember;
  share: StoredShare;
}

type Kind = keyof Values;

const KINDS: { [K in Kind]: { number: GroupRecordKind; codec: MessageCodec<Values[K]> } } = {
  offset: { number: GroupRecordKind.GROUP_RECORD_KIND_OFFSET, codec: StoredOffset },
  pendingOffset: { number: GroupRecordKind.GROUP_RECORD_KIND_PENDING_OFFSET, codec: StoredPendingOffset },
  epoch: { number: GroupRecordKind.GROUP_RECORD_KIND_EPOCH, codec: StoredEpoch },
  subscription: { number: GroupRecordKind.GROUP_RECORD_KIND_SUBSCRIPTION, codec: StoredSubscription },
  topic: { number: GroupRecordKind.GROUP_RECORD_KIND_TOPIC, codec: StoredTopic },
  terms: { number: GroupRecordKind.GROUP_RECORD_KIND_TERMS, codec: MemberTerms },
  assignment: { number: GroupRecordKind.GROUP_RECORD_KIND_ASSIGNMENT, codec: StoredAssignment },
  departure: { number: GroupRecordKind.GROUP_RECORD_KIND_DEPARTURE, codec: StoredDeparture },
  generation: { number: GroupRecordKind.GROUP_RECORD_KIND_GENERATION, codec: StoredGeneration },
  classicMember: { number: GroupRecordKind.GROUP_RECORD_KIND_CLASSIC_MEMBER, codec: StoredClassicMember },
  share: { number: GroupRecordKind.GROUP_RECORD_KIND_SHARE, codec: StoredShare },
};

/** group_records.proto says what each kind means. No value deletes the key. */
export type GroupRecord<Of extends Kind = Kind> = {
  [K in Of]: {
    readonly kind: K;
    readonly group: string;
    readonly id: string;
    readonly partition: number;
    readonly producerId: number;
    readonly value: Values[K] | undefined;
  };
}[Of];

const KIND_OF_NUMBER = new Map<number, Kind>(
  Object.entries(KINDS).map(([kind, { number }]) => [number, kind as Kind]),
);

export function put<K extends Kind>(
  kind: K,
  {
    group,
    id = '',
    partition = 0,
    producerId = 0,
  }: Pick<GroupRecordKey, 'group'> & Partial<Omit<GroupRecordKey, 'kind'>>,
  value: Values[K] | undefined,
): GroupRecord {
  return { kind, group, id, partition, producerId, value } as GroupRecord;
}

export const GROUP_RECORD_CODEC: RecordCodec<GroupRecord> = {
  encode({ kind, group, id, partition, producerId, value }) {
    const codec: MessageCodec<unknown> = KINDS[kind].codec;
    return {
      key: encodeMessage(GroupRecordKey, { kind: KINDS[kind].number, group, id, partition, producerId }),
      value: encodeVersioned(codec, value),
    };
  },

  decode(bytes) {
    const key = GroupRecordKey.decode(bytes.key);
    const kind = KIND_OF_NUMBER.get(key.kind);
    if (!kind) throw new Error(`its kind, ${key.kind}, is unknown`);
    const codec: MessageCodec<Values[Kind]> = KINDS[kind].codec;
    return put(kind, key, decodeVersioned(codec, bytes.value));
  },
};
