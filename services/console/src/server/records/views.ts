import { type ConsumerRecord, type Death, deathOf } from '@tailrace/consumer';

const ROW_FIELD_BYTES = 240;
const DETAIL_FIELD_BYTES = 128 * 1024;
const HEADER_BYTES = 2048;
const MAX_HEADERS = 200;
const MAX_NAME_LENGTH = 1000;

/** The first bytes of a key or a value. The page decides how to show them. */
export interface Excerpt {
  readonly base64: string;
  /** Of the whole. */
  readonly sizeBytes: number;
}

export interface RecordRow {
  readonly partition: number;
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Excerpt | null;
  readonly value: Excerpt | null;
  readonly headerCount: number;
  readonly death: Death | null;
}

export interface RecordDetail extends RecordRow {
  readonly headers: readonly { readonly name: string; readonly value: Excerpt | null }[];
}

export function rowOf(record: ConsumerRecord, fieldBytes = ROW_FIELD_BYTES): RecordRow {
  const { partition, offset, timestamp, key, value, headers } = record;
  return {
    partition,
    offset,
    timestamp,
    key: excerptOf(key, fieldBytes),
    value: excerptOf(value, fieldBytes),
    headerCount: headers.length,
    death: shortDeathOf(record),
  };
}

export function detailOf(record: ConsumerRecord): RecordDetail {
  const headers = record.headers.slice(0, MAX_HEADERS).map(({ key, value }) => ({
    name: key.length > MAX_NAME_LENGTH ? `${key.slice(0, MAX_NAME_LENGTH)}…` : key,
    value: excerptOf(value, HEADER_BYTES),
  }));
  return { ...rowOf(record, DETAIL_FIELD_BYTES), headers };
}

function excerptOf(bytes: Buffer | null, maxBytes: number): Excerpt | null {
  return bytes && { base64: bytes.toString('base64', 0, maxBytes), sizeBytes: bytes.length };
}

/** Anybody who may write to a topic can forge these headers, at any size. */
function shortDeathOf({ headers }: ConsumerRecord): Death | null {
  const cut = headers.map(({ key, value }) => ({ key, value: value?.subarray(0, HEADER_BYTES) ?? null }));
  return deathOf({ headers: cut }) ?? null;
}
