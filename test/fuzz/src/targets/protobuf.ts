import {
  create,
  createFileRegistry,
  type DescField,
  type DescMessage,
  fromBinary,
  ScalarType,
} from '@bufbuild/protobuf';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import type { SeededRandom } from '@tailrace/platform/simulated';
import * as rpc from '@tailrace/rpc';
import {
  decodeRecord,
  FILE_DESCRIPTORS_BASE64,
  GROUP_RECORD_CODEC,
  GroupTable,
  TRANSACTION_RECORD_CODEC,
  TransactionTable,
} from '../internals.js';
import { mutate } from '../mutate.js';
import { someText, times } from '../samples.js';
import type { Targets } from '../target.js';

function allMessages(): DescMessage[] {
  const file = FILE_DESCRIPTORS_BASE64.map((text) =>
    fromBinary(FileDescriptorProtoSchema, Buffer.from(text, 'base64')),
  );
  return [...createFileRegistry(create(FileDescriptorSetSchema, { file }))]
    .filter((type) => type.kind === 'message')
    .filter(({ typeName }) => typeName.startsWith('tailrace.'));
}

function someMessage(random: SeededRandom, { fields }: DescMessage): Buffer {
  const writer = new BinaryWriter();
  for (const field of fields) {
    const count = field.fieldKind === 'list' ? random.below(3) : Number(random.chance(0.8));
    for (let index = 0; index < count; index++) writeField(random, writer, field);
  }
  return Buffer.from(writer.finish());
}

function writeField(random: SeededRandom, writer: BinaryWriter, field: DescField): void {
  const delimited = () => writer.tag(field.number, WireType.LengthDelimited);
  const { fieldKind, message, scalar } = field;
  if (fieldKind === 'map')
    delimited().fork().tag(1, WireType.LengthDelimited).string(someText(random)).join();
  else if (message) delimited().bytes(someMessage(random, message));
  else if (scalar === ScalarType.STRING || scalar === ScalarType.BYTES) delimited().string(someText(random));
  else if (scalar === ScalarType.DOUBLE) writer.tag(field.number, WireType.Bit64).double(random.fraction());
  else if (fieldKind === 'list') delimited().fork().uint32(1).uint32(300).join();
  else writer.tag(field.number, WireType.Varint).uint32(random.pick([0, 1, 2, 3, 300]));
}

/** An input is the number of a message's type, in two bytes, and then the message. */
const protobuf: Targets[string] = (random) => {
  const types = allMessages();
  const codecs = types.map(({ name }): rpc.MessageCodec<unknown> => Reflect.get(rpc, name));
  const corpus = types.map((type) => times(8, () => someMessage(random, type)));
  return {
    refusals: ['PROTOCOL_VIOLATION'],
    generate(choices) {
      const number = choices.below(types.length);
      const body = mutate(choices, choices.pick(corpus[number] as Buffer[]));
      return Buffer.concat([Buffer.of(number >> 8, number), body]);
    },
    decode: (input) =>
      rpc.decodeRequestBody(codecs[input.readUInt16BE()] as rpc.MessageCodec<unknown>, input.subarray(2)),
  };
};

interface Stored {
  readonly key: Buffer;
  readonly value: Buffer;
}

const GROUP_VALUES = {
  OFFSET: 'StoredOffset',
  PENDING_OFFSET: 'StoredPendingOffset',
  EPOCH: 'StoredEpoch',
  SUBSCRIPTION: 'StoredSubscription',
  TOPIC: 'StoredTopic',
  TERMS: 'MemberTerms',
  ASSIGNMENT: 'StoredAssignment',
  DEPARTURE: 'StoredDeparture',
  GENERATION: 'StoredGeneration',
  CLASSIC_MEMBER: 'StoredClassicMember',
  SHARE: 'StoredShare',
} as const;

function someRecords(
  random: SeededRandom,
  keys: readonly (readonly [key: Buffer, type: string])[],
): Stored[] {
  const types = new Map(allMessages().map((type) => [type.name, type]));
  return keys.flatMap(([key, type]) =>
    times(10, () => ({
      key,
      value: Buffer.concat([Buffer.of(1), someMessage(random, types.get(type) as DescMessage)]),
    })),
  );
}

/**
 * An input is a key's length in one byte, the key and the value. It is applied among valid records, and then deleted,
 * since a table also has to take back what it accepted.
 */
function internalTopic<Entry>(
  corpus: readonly Stored[],
  codec: Parameters<typeof decodeRecord<Entry>>[0],
  newTable: () => { apply(entry: Entry): void },
): ReturnType<Targets[string]> {
  const decode = (key: Buffer, value: Buffer | null) =>
    decodeRecord(codec, { topic: 't', partition: 0, offset: 0, timestamp: 0, headers: [], key, value });
  const valid = corpus.map(({ key, value }) => decode(key, value));
  return {
    refusals: ['CORRUPT_DATA'],
    generate(random) {
      let { key, value } = random.pick(corpus);
      if (random.chance(0.3)) key = mutate(random, key);
      else value = mutate(random, value);
      return Buffer.concat([Buffer.of(key.length), key, value]);
    },
    decode(input, random) {
      const key = input.subarray(1, 1 + input.readUInt8());
      const entry = decode(key, input.subarray(1 + key.length));
      const table = newTable();
      for (const each of [random.pick(valid), entry, random.pick(valid), decode(key, null)])
        table.apply(each);
    },
  };
}

export const PROTOBUF_TARGETS: Targets = {
  protobuf,

  'group-records'(random) {
    const keys = Object.entries(GROUP_VALUES).map(([name, type]) => {
      const kind = rpc.GroupRecordKind[`GROUP_RECORD_KIND_${name as keyof typeof GROUP_VALUES}`];
      const key = { kind, group: 'g', id: 'a', partition: 1, producerId: 7 };
      return [rpc.encodeMessage(rpc.GroupRecordKey, key), type] as const;
    });
    return internalTopic(someRecords(random, keys), GROUP_RECORD_CODEC, () => new GroupTable());
  },

  'transaction-records'(random) {
    const corpus = someRecords(random, [
      [Buffer.from('\0\0\0\0id'), 'StoredTransaction'],
      [Buffer.from('\0\0\0\x01id'), 'StoredEnlistment'],
    ]);
    return internalTopic(corpus, TRANSACTION_RECORD_CODEC, () => new TransactionTable());
  },
};
