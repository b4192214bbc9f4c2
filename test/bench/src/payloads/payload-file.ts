// A payload file gives every driver the same records. All numbers are little-endian.
//
//   u32 record count, then for each record: u32 key length, key, u32 value length, value

import { readFile, writeFile } from 'node:fs/promises';

export interface PayloadRecord {
  readonly key: Buffer;
  readonly value: Buffer;
}

function u32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

export async function writePayloadFile(path: string, records: readonly PayloadRecord[]): Promise<void> {
  const fields = records.flatMap(({ key, value }) => [u32(key.length), key, u32(value.length), value]);
  await writeFile(path, Buffer.concat([u32(records.length), ...fields]));
}

export async function readPayloadFile(path: string): Promise<PayloadRecord[]> {
  const file = await readFile(path);
  let position = 4;
  const field = () => {
    const start = position + 4;
    position = start + file.readUInt32LE(position);
    return file.subarray(start, position);
  };
  return Array.from({ length: file.readUInt32LE(0) }, () => ({ key: field(), value: field() }));
}
