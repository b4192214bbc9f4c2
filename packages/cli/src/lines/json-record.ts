/// <reference lib="es2024.string" />
import { isUtf8 } from 'node:buffer';
import type { ConsumerRecord } from '@tailrace/consumer';
import { didYouMean, messageOf, TailraceError } from '@tailrace/errors';
import type { Field, HeaderInput, ProducerRecord } from '@tailrace/producer';

/** `topic` and `offset` say where a record came from, and have no effect on where it goes. */
const FIELDS = ['topic', 'partition', 'offset', 'timestamp', 'key', 'value', 'headers'];

/** Only the strings go through `JSON.stringify`, which is slow for objects. A topic's name needs no escapes. */
export function formatJsonRecord({
  topic,
  partition,
  offset,
  timestamp,
  key,
  value,
  headers,
}: ConsumerRecord): string {
  const place = `"topic":"${topic}","partition":${partition},"offset":${offset},"timestamp":${timestamp}`;
  const list = headers.length === 0 ? '' : headers.map(formatHeader).join();
  return `{${place},"key":${formatBytes(key)},"value":${formatBytes(value)},"headers":[${list}]}`;
}

function formatHeader({ key, value }: ConsumerRecord['headers'][number]): string {
  return `{"key":${JSON.stringify(key)},"value":${formatBytes(value)}}`;
}

/** Text where the bytes are UTF-8, and base64 otherwise. */
function formatBytes(bytes: Buffer | null): string {
  if (bytes === null) return 'null';
  const text = utf8Of(bytes);
  return text === undefined ? `{"base64":"${bytes.toString('base64')}"}` : JSON.stringify(text);
}

/** Decoding puts U+FFFD for whatever is not UTF-8, so text without one needs no other check. */
function utf8Of(bytes: Buffer): string | undefined {
  const text = bytes.toString();
  return !text.includes('\ufffd') || isUtf8(bytes) ? text : undefined;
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
  const text = utf8Of(line);
  if (text === undefined) throw invalid('The line is not UTF-8, as JSON must be.');
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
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
  if (!text.isWellFormed()) throw invalid(`${what} has half of a surrogate pair, which UTF-8 cannot hold.`);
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
