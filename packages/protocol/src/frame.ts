import { fromWireError, TailraceError, toWireError } from '@tailrace/errors';

/**
 * Every message after the preface is a frame. All numbers in this protocol are big-endian.
 *
 *    0  uint32 length of the body
 *    4  uint16 type
 *    6  uint16 flags
 *    8  uint32 request id, which the reply repeats; 0 where there is no reply
 *   12         body
 */
export const FRAME_HEADER_BYTES = 12;
export const MAX_FRAME_BODY_BYTES = 64 * 1024 * 1024;

/** Of any one list in a request. It is above the number of partitions that a cluster can have. */
export const MAX_REQUEST_ENTRIES = 500_000;

export const FrameType = {
  ping: 1,
  metadata: 2,
  producerId: 3,
  offsets: 4,
  produce: 5,
  subscribe: 6,
  credit: 7,
  deliver: 8,
  verify: 9,
  reconcile: 10,
  replicate: 11,
  groupHeartbeat: 12,
  groupCommit: 13,
  groupList: 14,
  groupInspect: 15,
  groupForget: 16,
  transactionInit: 17,
  transactionEnd: 18,
  transactionOffsets: 19,
  transactionEnlist: 20,
  transactionMark: 21,
  transactionList: 22,
  transactionInspect: 23,
  transactionAbort: 24,
  openTransactions: 25,
  authenticate: 26,
  identify: 27,
  throttled: 28,
  refusal: 29,
  health: 30,
} as const;

export const FrameFlag = {
  reply: 1,
  /** Set on a reply whose body is an error: a uint16 code, then the message in UTF-8. */
  error: 2,
} as const;

export interface FrameHead {
  readonly type: number;
  readonly flags: number;
  readonly requestId: number;
}

export interface Frame extends FrameHead {
  readonly body: Buffer;
}

/** The parts of a frame, ready for a socket. A part is a buffer or anything else with a length, such as a file range. */
export function encodeFrame<Part extends Buffer | { readonly lengthBytes: number }>(
  { type, flags, requestId }: FrameHead,
  body: readonly Part[],
): (Buffer | Part)[] {
  let length = 0;
  for (const part of body) length += 'lengthBytes' in part ? part.lengthBytes : part.length;
  const header = Buffer.allocUnsafe(FRAME_HEADER_BYTES);
  header.writeUInt32BE(length, 0);
  header.writeUInt16BE(type, 4);
  header.writeUInt16BE(flags, 6);
  header.writeUInt32BE(requestId, 8);
  return [header, ...body];
}

export function encodeErrorBody(error: unknown): Buffer {
  const { code, message } = toWireError(error);
  const body = Buffer.allocUnsafe(2 + Buffer.byteLength(message));
  body.writeUInt16BE(code, 0);
  body.write(message, 2);
  return body;
}

export function decodeErrorBody(body: Buffer): TailraceError {
  if (body.length < 2) throw violation('an error has no code');
  return fromWireError({ code: body.readUInt16BE(0), message: body.toString('utf8', 2) });
}

export function violation(what: string): TailraceError {
  return new TailraceError('PROTOCOL_VIOLATION', `The peer broke Tailrace's data protocol: ${what}.`);
}
