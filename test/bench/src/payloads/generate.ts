import { createHash } from 'node:crypto';
import type { PayloadRecord } from './payload-file.js';

const FIRST_NAMES = [
  'ada',
  'bashir',
  'chen',
  'dagny',
  'emeka',
  'farah',
  'goran',
  'hana',
  'ines',
  'jun',
  'kofi',
];
const EVENTS = ['page_view', 'search', 'add_to_cart', 'checkout', 'payment', 'refund', 'sign_in'];
const COUNTRIES = ['BR', 'CN', 'DE', 'FR', 'GB', 'IN', 'JP', 'KE', 'MX', 'NG', 'US'];
const DEVICES = ['android', 'ios', 'linux', 'macos', 'windows'];
const SECTIONS = ['books', 'garden', 'groceries', 'kitchen', 'music', 'outdoors', 'shoes', 'toys'];

/** The same bytes for the same index, on every machine. */
function noise(index: number, sizeBytes: number): Buffer {
  return createHash('shake128', { outputLength: sizeBytes }).update(String(index)).digest();
}

/** Records with distinct 8-byte keys. */
function keyed(count: number, value: (index: number) => Buffer): PayloadRecord[] {
  return Array.from({ length: count }, (_, index) => ({
    key: Buffer.from(`k${String(index).padStart(7, '0')}`),
    value: value(index),
  }));
}

export function randomRecords(count: number, valueBytes: number): PayloadRecord[] {
  return keyed(count, (index) => noise(index, valueBytes));
}

/** Random letters and digits, which can also be strings or lines. */
export function textRecords(count: number, valueBytes: number): PayloadRecord[] {
  return keyed(count, (index) =>
    Buffer.from(noise(index, valueBytes).toString('base64url')).subarray(0, valueBytes),
  );
}

/** Four headers of about 115 bytes in all, as tracing and schema libraries add them. */
export function withHeaders(records: readonly PayloadRecord[]): PayloadRecord[] {
  return records.map((record, index) => {
    const headers = {
      'content-type': 'text/plain',
      source: SECTIONS[index % SECTIONS.length] as string,
      'schema-version': `${1 + (index % 3)}`,
      traceparent: `00-${noise(index, 16).toString('hex')}-${noise(-index, 8).toString('hex')}-01`,
    };
    return {
      ...record,
      headers: Object.entries(headers).map(([key, value]) => ({ key, value: Buffer.from(value) })),
    };
  });
}

/** Shop events of about 300 bytes: fixed field names, small vocabularies, and ids that do not compress. */
export function jsonRecords(count: number): PayloadRecord[] {
  return keyed(count, (index) => {
    const bytes = noise(index, 128);
    let position = 0;
    const take = (sizeBytes: number) => {
      position += sizeBytes;
      return bytes.subarray(position - sizeBytes, position);
    };
    const below = (limit: number) => take(4).readUInt32LE() % limit;
    const pick = (words: readonly string[]) => words[below(words.length)];

    const event = {
      id: take(12).toString('hex'),
      type: pick(EVENTS),
      at: new Date(Date.UTC(2025, 0, 1) + index * 40 + below(40)).toISOString(),
      user: { id: below(1e6), email: `${pick(FIRST_NAMES)}${below(1000)}@example.com` },
      country: pick(COUNTRIES),
      device: pick(DEVICES),
      path: `/${pick(SECTIONS)}/${below(1e5)}`,
      items: Array.from({ length: 1 + below(3) }, () => ({
        sku: `SKU-${below(1e5)}`,
        count: 1 + below(5),
        price: below(2e4) / 100,
      })),
    };
    return Buffer.from(JSON.stringify(event));
  });
}
