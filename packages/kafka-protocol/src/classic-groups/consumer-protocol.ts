// What members of a group of protocol type "consumer" put in JoinGroup's metadata and SyncGroup's assignment:
// an int16 version, then the struct.
import { invariant } from '@tailrace/errors';
import { Codec } from '../codec/codec.js';
import { Reader } from '../codec/reader.js';
import {
  array,
  bytes,
  type Decoded,
  type Encodable,
  type Field,
  int32,
  list,
  string,
  struct,
} from '../codec/schema.js';
import { Writer } from '../codec/writer.js';

const MAX_VERSION = 3;

const topicPartitions = list({ topic: string, partitions: array(int32) });

const subscription = struct({
  topics: array(string),
  userData: bytes.nullable(),
  ownedPartitions: topicPartitions.since(1),
  generationId: int32.since(2).default(-1),
  rackId: string.nullable().since(3),
});

const assignment = struct({ assignedPartitions: topicPartitions, userData: bytes.nullable() });

function embedded<Schema extends Field>(subject: string, schema: Schema) {
  const codec = new Codec(schema);
  return {
    schema,

    /** Later versions only add fields at the end, so they are read as the last one known. */
    decode(encoded: Buffer): Decoded<Schema> & { readonly version: number } {
      const reader = new Reader(encoded, subject);
      const version = reader.int16();
      if (version < 0) throw reader.violation('has a negative version');
      return Object.assign({ version }, codec.decode(reader, Math.min(version, MAX_VERSION)));
    },

    encode(version: number, value: Encodable<Schema>): Buffer {
      invariant(version >= 0, 'a version is not negative');
      const known = Math.min(version, MAX_VERSION);
      const writer = new Writer();
      writer.int16(known);
      codec.encode(writer, known, value);
      return writer.finishAsBuffer();
    },
  };
}

export const consumerSubscription = embedded('consumer subscription', subscription);
export const consumerAssignment = embedded('consumer assignment', assignment);
