import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { sleep } from '@tailrace/platform';
import { expect, test } from 'vitest';
import { numbered, simulate } from './model-broker.fixture.js';

const recordsOf = (values) => Readable.from(values.map((value) => ({ value })));

test('finish means that everything is written, in order, and does not wait out the linger', async () => {
  const { broker, platform, producer, run } = await simulate({ lingerMs: 100_000 });
  const startMs = platform.clock.monotonic();
  await run(pipeline(recordsOf(numbered(1000)), producer.stream({ topic: 't' })));
  expect(broker.values('t')).toEqual(numbered(1000));
  expect(platform.clock.monotonic() - startMs).toBeLessThan(100_000);
});

test('the source is held back while the broker does not answer', async () => {
  const { broker, platform, producer, run } = await simulate({ bufferBytes: 16_384, batchBytes: 4096 });
  broker.replyDelayMs = () => 5000;
  let readCount = 0;
  function* source() {
    for (; readCount < 500; readCount++) yield { topic: 't', value: Buffer.alloc(1000) };
  }
  const piped = pipeline(Readable.from(source()), producer.stream());
  await run(sleep(platform.clock, 1000));
  expect(readCount).toBeLessThan(100);
  broker.replyDelayMs = () => 1;
  await run(piped);
  expect(broker.records('t')).toHaveLength(500);
});

test('a refused record fails the stream, and none after it is sent', async () => {
  const { broker, producer, run } = await simulate();
  const piped = pipeline(recordsOf(['a', 7, 'c']), producer.stream({ topic: 't' }));
  await expect(run(piped)).rejects.toThrow("A record's value must be");
  await run(producer.flush());
  expect(broker.values('t')).toEqual(['a']);
});

test("a broker's refusal fails its own stream, even an idle one, and no other", async () => {
  const { broker, producer, run } = await simulate();
  const [bad, good] = [producer.stream({ topic: 'missing' }), producer.stream({ topic: 't' })];
  bad.write({ value: 'lost' });
  good.end({ topic: 'overridden', value: 'kept' });
  expect(await run(Promise.allSettled([finished(bad), finished(good)]))).toMatchObject([
    { reason: { name: 'SendError', code: 'UNKNOWN_TOPIC' } },
    { status: 'fulfilled' },
  ]);
  expect(broker.values('t')).toEqual(['kept']);
});

test('an abort or a closed producer fails the stream', async () => {
  const { producer, run } = await simulate();
  const aborted = producer.stream({ signal: AbortSignal.abort() });
  await expect(finished(aborted)).rejects.toMatchObject({ name: 'AbortError' });
  await run(producer.close());
  const late = producer.stream({ topic: 't' }).end({ value: 'late' });
  await expect(run(finished(late))).rejects.toMatchObject({ code: 'CLOSED' });
});
