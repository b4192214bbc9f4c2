import { encodeMessage, type MessageCodec } from '@tailrace/rpc';

export const FORMAT_VERSION = 1;
const VERSION_BYTE = Buffer.of(FORMAT_VERSION);

/** A value in an internal topic is one byte of version and then a message. Null deletes its key. */
export function encodeVersioned<T>(codec: MessageCodec<T>, message: T | undefined): Buffer | null {
  return message ? Buffer.concat([VERSION_BYTE, encodeMessage(codec, message)]) : null;
}

export function decodeVersioned<T>(codec: MessageCodec<T>, value: Buffer | null): T | undefined {
  if (!value) return undefined;
  if (value[0] !== FORMAT_VERSION) throw new Error(`its version, ${value[0]}, is unknown`);
  // Fields of bytes are views, which would keep the whole batch in memory.
  return codec.decode(Buffer.from(value.subarray(1)));
}
