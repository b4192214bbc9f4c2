import { BinaryReader } from '@bufbuild/protobuf/wire';
import { messageOf } from '@tailrace/errors';
import { MAX_REQUEST_ENTRIES, violation } from '@tailrace/protocol';

/** Tags, lengths and 32-bit values. That is twenty for each partition that a cluster can have. */
const MAX_REQUEST_NUMBERS = 4_000_000;

interface Decoder<T> {
  decode(input: BinaryReader | Uint8Array): T;
}

/** Decodes a frame's body, or fails with `PROTOCOL_VIOLATION`. */
export function decodeBody<T>(codec: Decoder<T>, body: BinaryReader | Buffer): T {
  try {
    return codec.decode(body);
  } catch (error) {
    throw violation(`a frame's body cannot be decoded (${messageOf(error)})`);
  }
}

/** As `decodeBody`, and refuses a request with far more in it than any real one has, however that is nested or packed. */
export function decodeRequestBody<T>(codec: Decoder<T>, body: Buffer): T {
  // Every entry takes a byte.
  if (body.length <= MAX_REQUEST_ENTRIES) return decodeBody(codec, body);
  const request = decodeBody(codec, boundedReader(body));
  if (countEntries(request) > MAX_REQUEST_ENTRIES)
    throw violation(`a request lists more than ${MAX_REQUEST_ENTRIES} entries`);
  return request;
}

/** The count is kept inside the decoder's own reader. A walk beforehand could be led to see other fields than it does. */
function boundedReader(body: Buffer): BinaryReader {
  const reader = new BinaryReader(body);
  const { uint32 } = reader;
  let left = MAX_REQUEST_NUMBERS;
  reader.uint32 = () => {
    if (left-- === 0) throw new RangeError(`it has more than ${MAX_REQUEST_NUMBERS} tags and numbers`);
    return uint32.call(reader);
  };
  return reader;
}

function countEntries(value: unknown): number {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return 0;
  if (!Array.isArray(value)) return Object.values(value).reduce((sum, field) => sum + countEntries(field), 0);
  if (value.length > MAX_REQUEST_ENTRIES) return value.length;
  return value.reduce((sum, entry) => sum + countEntries(entry), value.length);
}
