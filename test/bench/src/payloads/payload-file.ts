// A payload file gives every driver the same records. All numbers are little-endian.
//
//   u32 record count, then for each record: a pair, u32 header count, and a pair for each header
//   pair: u32 key length, key, u32 value length, value

import { readFile, writeFile } from 'node:fs/promises';

export interface PayloadRecord {
  readonly key: Buffer;
  readonly value: Buffer;
  readonly headers?: readonly { readonly key: string; readonly value: Buffer }[];
}

function u32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function pair(key: Buffer, value: Buffer): Buffer[] {
  return [u32(key.length), key, u32(value.length), value];
}

export async function writePayloadFile(path: string, records: readonly PayloadRecord[]): Promise<void> {
  const fields = records.flatMap(({ key, value, headers = [] }) => [
    ...pair(key, value),
    u32(headers.length),
    ...headers.flatMap((header) => pair(Buffer.from(header.key), header.value)),
  ]);
  await writeFile(path, Buffer.concat([u32(records.length), ...fields]));
}

export async function readPayloadFile(path: string): Promise<PayloadRecord[]> {
  const file = await readFile(path);
  let position = 0;
  const take = (sizeBytes: number) => {
    position += sizeBytes;
    return file.subarray(position - sizeBytes, position);
  };
  const count = () => take(4).readUInt32LE();
  const field = () => take(count());
  return Array.from({ length: count() }, () => {
    const record = { key: field(), value: field() };
    const headers = Array.from({ length: count() }, () => ({ key: field().toString(), value: field() }));
    return headers.length === 0 ? record : { ...record, headers };
  });
}
