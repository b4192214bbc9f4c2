// A topic's checksum is the wrapping sum of its records' hashes, so partitions can be read in any order.
// kafka/Checksum.java computes the same.

import { type Form, type FormedRecord, inForm } from './forms.js';
import type { PayloadRecord } from './payload-file.js';

/**
 * How much of each record a read looks at: all of it; the length and the first and last bytes of the value, of that and
 * each header, or of the value as a string; or one field of the value as a JSON object.
 */
export type Depth = 'everyByte' | 'valueEnds' | 'headerEnds' | 'stringEnds' | 'userId';

export function formRead(depth: Depth): Form {
  if (depth === 'userId') return 'json';
  return depth === 'stringEnds' ? 'string' : 'bytes';
}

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

function hashStringEnds(value: string): number {
  return (value.length << 16) | (value.charCodeAt(0) << 8) | value.charCodeAt(value.length - 1);
}

function hashHeaders({ headers = [] }: FormedRecord, hash: (key: string, value: Buffer) => number): number {
  let sum = 0;
  for (const { key, value } of headers) sum = (sum + hash(key, value as Buffer)) | 0;
  return sum;
}

const hashWholeHeader = (key: string, value: Buffer) => hashEveryByte(Buffer.from(key), value);
const hashHeaderEnds = (key: string, value: Buffer) => key.length + hashValueEnds(value);

/** The record is in the form that the depth reads. */
function hashRecord(depth: Depth, record: FormedRecord): number {
  const { value } = record;
  switch (depth) {
    case 'valueEnds':
      return hashValueEnds(value as Buffer);
    case 'everyByte':
      return hashEveryByte(record.key as Buffer, value as Buffer) + hashHeaders(record, hashWholeHeader);
    case 'headerEnds':
      return hashValueEnds(value as Buffer) + hashHeaders(record, hashHeaderEnds);
    case 'stringEnds':
      return hashStringEnds(value as string);
    case 'userId':
      return (value as { user: { id: number } }).user.id;
  }
}

export class Tallier implements Tally {
  records = 0;
  checksum = 0;

  constructor(private readonly depth: Depth) {}

  add(record: FormedRecord): void {
    this.checksum = (this.checksum + hashRecord(this.depth, record)) | 0;
    this.records++;
  }

  addAll(records: readonly FormedRecord[]): void {
    for (const record of records) this.add(record);
  }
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
  const hashes = inForm(formRead(depth), payload).map((record) => hashRecord(depth, record));
  const records = acknowledged.reduce((total, count) => total + count, 0);
  const sum = acknowledged.reduce((total, count) => total + sumInCircle(hashes, count), 0n);
  const checksum = Number(BigInt.asIntN(32, sum));
  if (read.records === records && read.checksum === checksum) return;
  throw new Error(
    `${records} records with checksum ${checksum} were acknowledged, ` +
      `but ${read.records} with checksum ${read.checksum} were read back.`,
  );
}
