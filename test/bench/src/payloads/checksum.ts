// A topic's checksum is the wrapping sum of its records' hashes, so partitions can be read in any order.
// kafka/Checksum.java computes the same.

import type { PayloadRecord } from './payload-file.js';

/** How much of each record a read looks at: all of it, or the value's length and its first and last bytes. */
export type Depth = 'everyByte' | 'valueEnds';

export interface Tally {
  readonly records: number;
  readonly checksum: number;
}

const MULTIPLIER = 0x9e3779b1 | 0;

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, MULTIPLIER);
  return (product << 13) | (product >>> 19);
}

function absorb(seed: number, bytes: Buffer): number {
  let hash = mix(seed, bytes.length);
  let position = 0;
  for (; position + 4 <= bytes.length; position += 4) hash = mix(hash, bytes.readInt32LE(position));
  for (; position < bytes.length; position++) hash = mix(hash, bytes.readUInt8(position));
  return hash;
}

export function hashEveryByte(key: Buffer, value: Buffer): number {
  return absorb(absorb(0, key), value);
}

export function hashValueEnds(value: Buffer): number {
  return (value.length << 16) | ((value[0] ?? 0) << 8) | (value[value.length - 1] ?? 0);
}

/** The sum of a number from each of the first `count` records, going round the payload as a producer does. */
function sumInCircle(numbers: readonly number[], count: number): bigint {
  const sum = (part: readonly number[]) => BigInt(part.reduce((total, each) => total + each, 0));
  const circles = BigInt(Math.floor(count / numbers.length));
  return circles * sum(numbers) + sum(numbers.slice(0, count % numbers.length));
}

export function payloadBytes(payload: readonly PayloadRecord[], count: number): number {
  const sizes = payload.map(({ key, value }) => key.length + value.length);
  return Number(sumInCircle(sizes, count));
}

/** Throws unless what was read is exactly what was acknowledged to producers that each began at record 0. */
export function checkReadBack(
  payload: readonly PayloadRecord[],
  acknowledged: readonly number[],
  depth: Depth,
  read: Tally,
): void {
  const hashes = payload.map(({ key, value }) =>
    depth === 'everyByte' ? hashEveryByte(key, value) : hashValueEnds(value),
  );
  const records = acknowledged.reduce((total, count) => total + count, 0);
  const sum = acknowledged.reduce((total, count) => total + sumInCircle(hashes, count), 0n);
  const checksum = Number(BigInt.asIntN(32, sum));
  if (read.records === records && read.checksum === checksum) return;
  throw new Error(
    `${records} records with checksum ${checksum} were acknowledged, ` +
      `but ${read.records} with checksum ${read.checksum} were read back.`,
  );
}
