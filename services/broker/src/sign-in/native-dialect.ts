import { encodeErrorBody, encodeFrame, FRAME_HEADER_BYTES, FrameFlag, FrameType } from '@tailrace/protocol';
import { DataCalls, decodeBody, encodeMessage } from '@tailrace/rpc';
import type { Authenticator } from './authenticator.js';
import type { Dialect } from './dialect.js';

const TYPE_AT = 4;
const REQUEST_ID_AT = 8;

export function nativeDialect(authenticator: Authenticator): Dialect {
  return {
    headOf(bytes) {
      if (bytes.length < FRAME_HEADER_BYTES) return undefined;
      const isForSignIn = bytes.readUInt16BE(TYPE_AT) === FrameType.authenticate;
      return { sizeBytes: FRAME_HEADER_BYTES + bytes.readUInt32BE(), isForSignIn };
    },

    async answer(frame) {
      const { request, response } = DataCalls.authenticate;
      const step = decodeBody(request, frame.subarray(FRAME_HEADER_BYTES));
      if (!authenticator.hasBegun) authenticator.begin(step.mechanism);
      const message = await authenticator.step(step.message);
      return replyTo(frame, FrameFlag.reply, encodeMessage(response, { message }));
    },

    refusal: (frame, error) => replyTo(frame, FrameFlag.reply | FrameFlag.error, encodeErrorBody(error)),
  };
}

function replyTo(frame: Buffer, flags: number, body: Buffer): Buffer[] {
  const head = { type: frame.readUInt16BE(TYPE_AT), flags, requestId: frame.readUInt32BE(REQUEST_ID_AT) };
  return encodeFrame(head, [body]);
}
