import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame, MAX_FRAME_BODY_BYTES } from './frame.js';
import { FrameDecoder } from './frame-decoder.js';
import { agreeOnVersion, encodePreface, PrefaceGate } from './preface.js';

/** Feeds the bytes as a socket would: in pieces of the given sizes, and never more than there is space for. */
function feed(sink, bytes, sizes = [Infinity]) {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const count = bytes.copy(sink.space(), 0, at, Math.min(bytes.length, at + sizes[turn % sizes.length]));
    expect(count).toBeGreaterThan(0);
    at += count;
    sink.received(count);
  }
}

const frame = fc.record(
  {
    type: fc.nat(0xffff),
    flags: fc.nat(0xffff),
    requestId: fc.nat(),
    body: fc
      .tuple(
        fc.oneof(fc.nat(40), fc.integer({ min: 32_700, max: 32_800 }), fc.nat(100_000)),
        fc.uint8Array({ minLength: 7 }),
      )
      .map(([sizeBytes, pattern]) => Buffer.alloc(sizeBytes, pattern)),
  },
  { noNullPrototype: true },
);
const comparable = (frames) => frames.map((each) => ({ ...each, body: each.body.toString('base64') }));

test('frames come out as they went in, however the stream is cut', () => {
  const sizes = fc.tuple(
    fc.array(fc.integer({ min: 1, max: 30 }), { maxLength: 5 }),
    fc.integer({ min: 500, max: 70_000 }),
  );
  const property = fc.property(fc.array(frame), sizes, (frames, [small, large]) => {
    const decoded = [];
    const gate = new PrefaceGate((first) => {
      expect(agreeOnVersion(first)).toBe(1);
      return new FrameDecoder((each) => decoded.push(each));
    });
    const stream = Buffer.concat([
      encodePreface(),
      ...frames.flatMap((each) => encodeFrame(each, [each.body])),
    ]);
    feed(gate, stream, [...small, large]);
    expect(comparable(decoded)).toEqual(comparable(frames));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('frames survive arriving a byte at a time', () => {
  const frames = ['', 'a', 'x'.repeat(50), ''].map((text, type) => ({
    type,
    flags: 0,
    requestId: 1,
    body: Buffer.from(text),
  }));
  const decoded = [];
  feed(
    new FrameDecoder((each) => decoded.push(each)),
    Buffer.concat(frames.flatMap((each) => encodeFrame(each, [each.body]))),
    [1],
  );
  expect(decoded).toEqual(frames);
});

test('a frame over the limit is refused from its header, before any memory is taken', () => {
  const [header] = encodeFrame({ type: 1, flags: 0, requestId: 1 }, [
    { lengthBytes: MAX_FRAME_BODY_BYTES + 1 },
  ]);
  const decoder = new FrameDecoder(expect.unreachable, expect.unreachable);
  expect(() => feed(decoder, header)).toThrow(/over the limit/);
});

test.each([
  ['GET / HT', 'PROTOCOL_VIOLATION'],
  ['\xf4TRC\x00\x02\x00\x09', 'UNSUPPORTED_VERSION'],
])('the preface %j is refused', (text, code) => {
  expect(() => agreeOnVersion(Buffer.from(text, 'latin1'))).toThrow(expect.objectContaining({ code }));
});

test('a newer peer that still speaks our version is accepted, and no preface is a Kafka length', () => {
  expect(agreeOnVersion(Buffer.from('\xf4TRC\x00\x01\x00\x09', 'latin1'))).toBe(1);
  expect(encodePreface().readInt32BE(0)).toBeLessThan(0);
});

test('decoders that share their scratch memory, and are stopped at any frame, lose nothing', () => {
  const stream = fc.tuple(fc.array(frame, { maxLength: 5 }), fc.integer({ min: 200, max: 5000 }));
  const choices = fc.infiniteStream(fc.boolean());
  const property = fc.property(fc.array(stream, { maxLength: 3 }), choices, (streams, coin) => {
    const scratch = Buffer.alloc(4096);
    const readers = streams.map(([frames, stepBytes]) => {
      const unread = Buffer.concat(frames.flatMap((each) => encodeFrame(each, [each.body])));
      const reader = { frames, stepBytes, unread, decoded: [], isStopped: false };
      const allocate = (sizeBytes) => {
        reader.isStopped = coin.next().value;
        return reader.isStopped ? undefined : Buffer.alloc(sizeBytes);
      };
      reader.decoder = new FrameDecoder(
        (each) => reader.decoded.push(each),
        allocate,
        () => scratch,
      );
      // A socket asks for space ahead of time, and holds on to the answer.
      reader.space = reader.decoder.space();
      return reader;
    });
    while (readers.some(({ unread, isStopped }) => unread.length > 0 || isStopped)) {
      for (const reader of readers) {
        if (reader.isStopped && coin.next().value) reader.decoder.resume();
        const count = reader.unread.copy(reader.space, 0, 0, reader.stepBytes);
        if (count === 0) continue;
        reader.unread = reader.unread.subarray(count);
        reader.decoder.received(count);
        reader.space = reader.decoder.space();
      }
    }
    for (const { frames, decoded } of readers) expect(comparable(decoded)).toEqual(comparable(frames));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
