/** A value starts with the record's number and its own length, each a uint32. The rest repeats those eight bytes. */
const HEAD_BYTES = 8;

export function encodePayload(id: number, sizeBytes: number): Buffer {
  const value = Buffer.allocUnsafe(Math.max(sizeBytes, HEAD_BYTES));
  value.writeUInt32LE(id, 0);
  value.writeUInt32LE(value.length, 4);
  for (let at = HEAD_BYTES; at < value.length; at++) value[at] = value[at - HEAD_BYTES] as number;
  return value;
}

/** The record's number, or undefined for a value that `encodePayload` did not make. */
export function decodePayload(value: Buffer | null): number | undefined {
  if (!value || value.length < HEAD_BYTES || value.readUInt32LE(4) !== value.length) return undefined;
  const repeats = value.compare(value, 0, value.length - HEAD_BYTES, HEAD_BYTES) === 0;
  return repeats ? value.readUInt32LE(0) : undefined;
}

/** Every record of a partition has this key, since the numbers in the values start afresh in each. */
export function keyOf(topic: string, partition: number): string {
  return `${topic}/${partition}`;
}
