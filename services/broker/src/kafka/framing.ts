import { TailraceError } from '@tailrace/errors';
import type { Framing } from '@tailrace/protocol';

/** Kafka's default for `socket.request.max.bytes`. */
const MAX_REQUEST_BYTES = 100 * 2 ** 20;
/** An API key, a version, a correlation id and the length of a client id. */
const MIN_REQUEST_BYTES = 10;
export const SIZE_BYTES = 4;

export interface RawRequest {
  /** What follows the size. */
  readonly body: Buffer;
}

export function requestFraming(allocate: (sizeBytes: number) => Buffer | undefined): Framing<RawRequest> {
  return {
    headerBytes: SIZE_BYTES,
    begin(bytes, at) {
      const body = allocate(requestSizeAt(bytes, at));
      return body && { body };
    },
  };
}

/** Fails with `PROTOCOL_VIOLATION` for a size that no request has. */
export function requestSizeAt(bytes: Buffer, at: number): number {
  const sizeBytes = bytes.readInt32BE(at);
  if (sizeBytes >= MIN_REQUEST_BYTES && sizeBytes <= MAX_REQUEST_BYTES) return sizeBytes;
  throw new TailraceError('PROTOCOL_VIOLATION', explainSize(bytes.subarray(at, at + SIZE_BYTES)));
}

function explainSize(size: Buffer): string {
  if (size[0] === 0x16 && size[1] === 0x03)
    return 'It began a TLS handshake, and this port takes plain text.';
  if (/^(GET |PUT |POST|HEAD|PRI |OPTI|DELE|PATC|CONN)/.test(size.toString('latin1')))
    return "It sent HTTP or gRPC, and this port speaks Tailrace's data protocol and Kafka's.";
  return (
    `It sent neither Tailrace's preface nor a Kafka request: it gave a size of ${size.readInt32BE()} bytes, ` +
    `and a request has ${MIN_REQUEST_BYTES} to ${MAX_REQUEST_BYTES}.`
  );
}
