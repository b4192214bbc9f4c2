import { messageOf, TailraceError } from '@tailrace/errors';
import type { RecordSerdes, Serde } from './serdes.js';

type FieldName = 'key' | 'value';

/** What decoding needs of a record as it is stored. */
export interface EncodedRecord {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

export type Decoded<Stored, K, V> = Omit<Stored, FieldName> & {
  readonly key: K | null;
  readonly value: V | null;
};

/** A serde refused a record. `cause` is what it threw. */
export class DecodeError extends TailraceError {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  override readonly field: FieldName;

  constructor({ topic, partition, offset }: EncodedRecord, field: FieldName, cause: unknown) {
    super(
      'UNDECODABLE_RECORD',
      `The ${field} of the record at offset ${offset} of ${topic}/${partition} cannot be decoded: ${messageOf(cause)}`,
      { cause },
    );
    this.topic = topic;
    this.partition = partition;
    this.offset = offset;
    this.field = field;
  }
}

/** A copy of the record with its key and value decoded. Throws `DecodeError`. */
export function decodeRecord<Stored extends EncodedRecord, K = Buffer, V = Buffer>(
  record: Stored,
  serdes: RecordSerdes<K, V>,
): Decoded<Stored, K, V> {
  return {
    ...record,
    key: decodeField(record, 'key', record.key, serdes.key),
    value: decodeField(record, 'value', record.value, serdes.value),
  };
}

function decodeField<T>(
  record: EncodedRecord,
  field: FieldName,
  bytes: Buffer | null,
  serde: Serde<T> | undefined,
): T | null {
  if (bytes === null || !serde) return bytes as T | null;
  try {
    return serde.decode(bytes);
  } catch (cause) {
    throw new DecodeError(record, field, cause);
  }
}
