import type { Field, HeadersInput, RecordInput } from '@tailrace/records';

/** A missing key is null, and a missing timestamp is the time of the call. */
export interface ProducerRecord<K = Field, V = Field> extends Omit<RecordInput, 'key' | 'value'> {
  readonly key?: K | null | undefined;
  /** Null is a tombstone. So is a missing value, except under a value serde, which refuses it. */
  readonly value?: V | null | undefined;
  /** Overrides the key's partition and the partitioner. */
  readonly partition?: number | undefined;
  /** The record is written only if it would get this offset. Otherwise it fails with `OFFSET_CONFLICT`. */
  readonly expectedOffset?: number | undefined;
}

export interface TopicRecord<K = Field, V = Field> extends ProducerRecord<K, V> {
  readonly topic: string;
}

/** After its serdes and defaults. */
export interface PlainRecord {
  readonly key: Field;
  readonly value: Field;
  readonly headers: HeadersInput | undefined;
  readonly timestamp: number;
  readonly partition: number | undefined;
}
