import { isUtf8 } from 'node:buffer';
import type { ConsumerRecord } from '@tailrace/consumer';
import { didYouMean, messageOf, TailraceError } from '@tailrace/errors';
import type { Field, HeaderInput, ProducerRecord } from '@tailrace/producer';

/** Bytes in JSON: text where they are UTF-8, and base64 otherwise. */
type JsonBytes = string | { base64: string } | null;

/** `topic` and `offset` say where a record came from, and have no effect on where it goes. */
const FIELDS = ['topic', 'partition', 'offset', 'timestamp', 'key', 'value', 'headers'];

export function formatJsonRecord({
  topic,
  partition,
  offset,
  timestamp,
  key,
  value,
  headers,
}: ConsumerRecord): string {
  return JSON.stringify({
    topic,
    partition,
    offset,
    timestamp,
    key: bytesToJson(key),
    value: bytesToJson(value),
    headers: headers.map((header) => ({ key: header.key, value: bytesToJson(header.value) })),
  });
}

function bytesToJson(bytes: Buffer | null): JsonBytes {
  if (bytes === null) return null;
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') };
}

export function parseJsonRecord(line: Buffer): ProducerRecord {
  const fields = parseObject(line);
  for (const name in fields) {
    if (FIELDS.includes(name)) continue;
    const hint = didYouMean(name, FIELDS) || ' Leave out --json to store each line as it is.';
    throw invalid(`${JSON.stringify(name.slice(0, 60))} is not a field of a record.${hint}`);
  }
  if (fields.value === undefined) throw invalid('The record has no "value". Give null for a tombstone.');

  const { key = null, value, headers = null, partition = null, timestamp = null } = fields;
  return {
    key: bytesOf('"key"', key),
    value: bytesOf('"value"', value),
    headers: headers === null ? undefined : headersOf(headers),
    partition: partition === null ? undefined : integerOf('"partition"', partition),
    timestamp: timestamp === null ? undefined : integerOf('"timestamp", in milliseconds,', timestamp),
  };
}

function parseObject(line: Buffer): Record<string, unknown> {
  if (!isUtf8(line)) throw invalid('The line is not UTF-8, as JSON must be.');
  let parsed: unknown;
  try {
    parsed = JSON.parse(line.toString());
  } catch (error) {
    throw invalid(`The line is not JSON (${messageOf(error)}). Each record needs a line of its own.`);
  }
  if (!isObject(parsed)) throw invalid('The line must be an object, such as {"key":"k","value":"v"}.');
  return parsed;
}

function headersOf(headers: unknown): HeaderInput[] {
  const list: unknown = isObject(headers)
    ? Object.entries(headers).map(([key, value]) => ({ key, value }))
    : headers;
  if (!Array.isArray(list) || !list.every((header) => isObject(header) && typeof header.key === 'string')) {
    throw invalid('"headers" must look like [{"key":"k","value":"v"}] or {"k":"v"}.');
  }
  return list.map(({ key, value }) => ({
    key: textOf("A header's key", key),
    value: bytesOf("A header's value", value),
  }));
}

function bytesOf(what: string, json: unknown): Field {
  if (json === null) return null;
  if (typeof json === 'string') return textOf(what, json);
  // Writing any other JSON out again could change it: large numbers lose digits.
  if (!isObject(json) || typeof json.base64 !== 'string' || Object.keys(json).length > 1) {
    throw invalid(`${what} must be a string, null or {"base64":"…"}.`);
  }
  const bytes = Buffer.from(json.base64, 'base64');
  if (bytes.toString('base64') !== json.base64) throw invalid(`${what} is not standard, padded base64.`);
  return bytes;
}

function textOf(what: string, text: string): string {
  if (/\p{Surrogate}/u.test(text))
    throw invalid(`${what} has half of a surrogate pair, which UTF-8 cannot hold.`);
  return text;
}

function integerOf(what: string, json: unknown): number {
  if (typeof json === 'number' && Number.isSafeInteger(json) && json >= 0) return json;
  throw invalid(`${what} must be a whole number, 0 or more.`);
}

function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message);
}
