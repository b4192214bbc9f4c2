import type { Sent } from './driver.js';

type Text = string | null;

const bytes = (text: Text) => (text === null ? null : Buffer.from(text));

export const record = (key: Text, value: Text, ...headers: [string, Text][]): Sent => ({
  key: bytes(key),
  value: bytes(value),
  headers: headers.map(([key, value]) => ({ key, value: bytes(value) })),
});

const stamped = (...timestamps: number[]) =>
  timestamps.map((timestamp) => ({ ...record('key', `at ${timestamp}`), timestamp }));

const HOUR_AGO = Date.now() - 3_600_000;
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

/** Clients leave a batch as it is unless it shrinks. These do, and the last spans several of a codec's blocks. */
export const COMPRESSIBLE = [200, 200, 20_000].map((count, index) =>
  record(`long${index}`, 'tailrace '.repeat(count)),
);

export const SAMPLES = {
  compressible: COMPRESSIBLE,
  binary: [{ key: EVERY_BYTE, value: Buffer.from(EVERY_BYTE).reverse(), headers: [] }],
  'empty keys and values': [record('', 'value'), record('key', ''), record('', '')],
  'null keys and values': [record(null, 'value'), record('key', null), record(null, null)],
  'repeated headers': [
    record('key', 'repeated', ['hop', '1'], ['hop', '2'], ['größe', 'groß'], ['empty', '']),
  ],
  'interleaved headers': [record('key', 'interleaved', ['a', '1'], ['b', '2'], ['a', '3'])],
  'null headers': [record('key', 'null header', ['nothing', null])],
  // Out of order, so that a batch holds negative deltas.
  timestamps: stamped(HOUR_AGO, HOUR_AGO - 86_400_001, HOUR_AGO + 1),
  'timestamps years apart': stamped(1, 1_600_000_000_123),
} satisfies Record<string, Sent[]>;

export type SampleName = keyof typeof SAMPLES;
