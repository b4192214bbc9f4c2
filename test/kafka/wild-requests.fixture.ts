import { APIS, consumerAssignment, consumerSubscription, ZERO_UUID } from '@tailrace/kafka-protocol';
import { BatchField, batchChecksum } from '@tailrace/records';
import { GROUPS_TOPIC } from '@tailrace/rpc';
import fc from 'fast-check';
import { batchOf } from './data.fixture.js';

/** Mostly a value that gets a request past its first checks, so that the wild ones beside it reach further. */
const mostly = (usual, wild) => fc.oneof({ arbitrary: usual, weight: 4 }, wild);
const oneOf = (...values) => fc.constantFrom(...values);
const signed = (bits) => {
  const max = 2 ** (bits - 1) - 1;
  return mostly(oneOf(0, 0, 1, -1), oneOf(2, 3, 4, -2, -3, -6, 100, max, -max));
};

const WILD_TEXT = oneOf(
  '',
  ' ',
  '.',
  '__proto__',
  'constructor',
  '\0\n',
  '(',
  'é'.repeat(200),
  'x'.repeat(32_767),
);
const bytes = fc.uint8Array({ maxLength: 80, size: 'max' }).map((array) => Buffer.from(array));

const ACL_FIELDS = {
  resourceTypeFilter: oneOf(1, 2),
  patternType: oneOf(3, 4),
  patternTypeFilter: oneOf(1, 2, 3),
  principal: oneOf('User:a', 'User:b'),
  principalFilter: oneOf('User:a', 'User:b'),
  host: oneOf('*'),
  hostFilter: oneOf('*'),
  operation: oneOf(3, 4),
  permissionType: oneOf(2, 3),
};
const QUOTA_FIELDS = {
  entityType: oneOf('user', 'client-id'),
  key: oneOf('producer_byte_rate', 'consumer_byte_rate'),
  value: oneOf(1e9),
};
const CREDENTIAL_FIELDS = {
  mechanism: oneOf(1),
  iterations: oneOf(4096),
  saltedPassword: oneOf(Buffer.alloc(32)),
};

/** With bytes overwritten behind a checksum that still holds. */
const batchesOf = (producer) =>
  fc
    .tuple(
      oneOf('none', 'gzip', 'snappy', 'lz4'),
      fc.boolean(),
      oneOf({}, {}, { ...producer, transactional: true }),
      fc.array(fc.tuple(fc.nat(), oneOf(0, 1, 0x7f, 0x80, 0xff)), { maxLength: 2 }),
    )
    .map(([compression, lacksMaxTimestamp, origin, edits]) => {
      const batch = Buffer.from(batchOf(['a'.repeat(100), null], { compression, ...origin }));
      if (lacksMaxTimestamp) batch.writeBigInt64BE(-1n, BatchField.maxTimestamp);
      for (const [at, byte] of edits) batch[at % batch.length] = byte;
      batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
      return batch;
    });

/** Well-formed requests about these topics and this producer, in which any field can hold a value that no client would send. */
export function wildRequests(name, version, topics, producer) {
  const names = [...topics.map((each) => each.name), GROUPS_TOPIC];
  const topicName = oneOf(...names);
  const ofType = {
    bool: fc.boolean(),
    int8: signed(8),
    int16: signed(16),
    int32: signed(32),
    int64: signed(54),
    clampedInt64: signed(54),
    float64: oneOf(0, -1, 0.5, 1e300, Infinity, NaN),
    uuid: oneOf(ZERO_UUID, 'f'.repeat(32), ...topics.map(({ topicId }) => topicId)),
    string: mostly(topicName, WILD_TEXT),
    bytes: fc.oneof(
      bytes,
      oneOf(
        consumerSubscription.encode(0, { topics: names }),
        consumerAssignment.encode(0, {
          assignedPartitions: [{ topic: names[0], partitions: [0, 0, -1, 9] }],
        }),
      ),
    ),
    records: mostly(batchesOf(producer), bytes),
  };
  const usual = {
    acks: oneOf(-1, 1),
    transactionalId: oneOf(producer.transactionalId),
    producerId: oneOf(producer.producerId),
    producerEpoch: oneOf(producer.producerEpoch),
    transactionTimeoutMs: oneOf(1, 60_000),
    keyType: oneOf(0, 1),
    memberId: oneOf('', 'm'),
    memberEpoch: oneOf(0, 0, 1, 2),
    generationIdOrMemberEpoch: oneOf(-1),
    groupId: oneOf('a', 'b', 'c'),
    groupInstanceId: oneOf('i', 'j'),
    serverAssignor: oneOf('uniform'),
    sessionTimeoutMs: oneOf(100),
    sessionEpoch: oneOf(-1, 0),
    currentLeaderEpoch: oneOf(-1),
    resourceType: oneOf(2, 4),
    value: oneOf('1', '-1', '1e99', 'compact', 'delete,compact'),
    ...(name.endsWith('Acls') && ACL_FIELDS),
    ...(name.endsWith('Quotas') && QUOTA_FIELDS),
    ...(name.endsWith('Credentials') && CREDENTIAL_FIELDS),
    ...(name.endsWith('Configs') && { name: oneOf('retention.bytes', 'cleanup.policy', 'segment.ms') }),
  };

  function valuesOf({ type, minVersion, maxVersion, firstNullableVersion, defaultValue }, field) {
    if (version < minVersion || version > maxVersion) return fc.constant(defaultValue);
    let values = ofType[type.kind];
    if (type.kind === 'array') values = fc.array(valuesOf(type.element), { maxLength: 3 });
    else if (type.kind === 'struct')
      values = fc.record(Object.fromEntries(type.fields.map(([key, spec]) => [key, valuesOf(spec, key)])));
    else if (usual[field]) values = mostly(usual[field], values);
    return version >= firstNullableVersion ? fc.option(values, { freq: 3 }) : values;
  }
  return valuesOf(APIS[name].request.schema.spec);
}
