import { partitionOfKey } from '@tailrace/records';
import { describe, expect, test } from 'vitest';
import { Producer, SendManyError } from './index.js';
import { numbered, simulate } from './model-broker.fixture.js';

const notWritten = (code) => ({ code, mayHaveBeenWritten: false });

describe.each(['before', 'after'])('%s the topic is known', (when) => {
  async function start(options = {}) {
    const world = await simulate(options);
    if (when === 'after') await world.run(world.send('first', { partition: 0 }));
    return world;
  }

  test('bytes are captured by the call, and null differs from empty', async () => {
    const { broker, run, send } = await start();
    const bytes = Buffer.from('abc');
    const headers = [
      { key: 'h', value: bytes },
      { key: 'h', value: null },
    ];
    const sent = Promise.all([send(bytes, { key: bytes, headers, timestamp: 7 }), send(null, { key: '' })]);
    bytes.fill(0);
    await run(sent);
    const abc = Buffer.from('abc');
    expect(broker.records('t').slice(-2)).toMatchObject([
      { key: abc, value: abc, timestamp: 7, headers: [{ key: 'h', value: abc }, headers[1]] },
      { key: Buffer.alloc(0), value: null, headers: [] },
    ]);
  });

  test('every receipt names its own record when send and sendMany share batches', async () => {
    const { broker, producer, run, send } = await start({ partitions: 3, batchBytes: 200 });
    const keys = numbered(90);
    const many = (part) =>
      producer.sendMany(
        't',
        part.map((key) => ({ key, value: key })),
      );
    const [head, middle, tail] = await run(
      Promise.all([
        many(keys.slice(0, 30)),
        Promise.all(keys.slice(30, 60).map((key) => send(key, { key }))),
        many(keys.slice(60)),
      ]),
    );
    const receipts = [...head, ...middle, ...tail];
    expect(receipts.map(({ partition, offset }) => broker.values('t', partition)[offset])).toEqual(keys);
    expect(receipts.map(({ partition }) => partition)).toEqual(keys.map((key) => partitionOfKey(key, 3)));
    expect([tail.length, tail.at(-1), tail.at(30)]).toEqual([30, receipts[89], undefined]);
  });

  test('a partitioner sees bytes, and yields to an explicit partition', async () => {
    const partitioner = ({ key, partitionCount }) => key.readUInt8(0) % (partitionCount + 1);
    const { run, send } = await start({ partitions: 4, partitioner });
    const sends = [
      send('', { key: '\x03' }),
      send('', { partition: 1 }),
      send('', { key: '\x04' }),
      send(''),
    ];
    expect(await run(Promise.all(sends))).toMatchObject([
      { partition: 3 },
      { partition: 1 },
      { ...notWritten('INVALID_ARGUMENT'), message: expect.stringContaining('partitioner returned 4') },
      { ...notWritten('INVALID_ARGUMENT'), cause: { cause: expect.any(TypeError) } },
    ]);
  });

  test('a bad record fails alone, and sendMany gives each outcome', async () => {
    const { broker, producer, run } = await start({ maxMessageBytes: 1000 });
    const records = [
      { value: 'a' },
      { value: 'x'.repeat(1000) },
      { value: 5 },
      { partition: 1 },
      null,
      { value: 'b' },
    ];
    const error = await run(producer.sendMany('t', records).catch((failure) => failure));
    expect(error).toBeInstanceOf(SendManyError);
    expect(error.message).toMatch(/^4 of 6 records .* index 1\..* max\.message\.bytes of topic t \(1000\)/);
    expect(error.outcomes).toMatchObject([
      { partition: 0 },
      notWritten('RECORD_TOO_LARGE'),
      notWritten('INVALID_ARGUMENT'),
      notWritten('UNKNOWN_PARTITION'),
      notWritten('INVALID_ARGUMENT'),
      { partition: 0 },
    ]);
    expect(broker.values('t').slice(-2)).toEqual(['a', 'b']);
  });

  test('sends past the overflow are refused, leaving a gap-free run', async () => {
    const { broker, run, send } = await start({ bufferBytes: 4096, overflowBytes: 60_000, batchBytes: 1024 });
    const values = numbered(10_000);
    const results = await run(Promise.all(values.map((value) => send(value))));
    const takenCount = results.findIndex((result) => result instanceof Error);
    expect(takenCount).toBeGreaterThan(2000);
    expect(results.slice(takenCount).every(({ code }) => code === 'BUFFER_FULL')).toBe(true);
    expect(broker.values('t').filter((value) => value !== 'first')).toEqual(values.slice(0, takenCount));
    expect(await run(send('later'))).toHaveProperty('offset');
  });

  test('flush and close fail when an outstanding record does', async () => {
    const { broker, producer, run, send } = await start();
    broker.fault = () => ({ refuse: 'DISK_FULL' });
    for (const method of ['flush', 'close']) {
      void send('lost');
      await expect(run(producer[method]())).rejects.toMatchObject(notWritten('DISK_FULL'));
    }
  });
});

test('a record without a timestamp gets the time of its call', async () => {
  const { broker, platform, simulation, run, send } = await simulate();
  await run(Promise.all(numbered(100).map((value) => send(value))));
  await simulation.runFor(5000);
  const nowMs = Math.floor(platform.clock.now());
  await run(send('late'));
  expect(broker.records('t').at(-1).timestamp).toBe(nowMs);
});

test('a loop that awaits only ready() never overflows', async () => {
  const { broker, producer, simulation, send } = await simulate({
    bufferBytes: 4096,
    overflowBytes: 8192,
    lingerMs: 60_000,
  });
  const values = numbered(5000);
  const loop = async () => {
    for (const value of values) {
      void send(value);
      await producer.ready();
    }
    await producer.close();
  };
  await simulation.run(loop(), 10_000);
  expect(broker.values('t')).toEqual(values);
});

test('a loop that retries a refused record at once still lets earlier ones leave', async () => {
  const { run, send } = await simulate({ bufferBytes: 1024, overflowBytes: 0 });
  void send('x'.repeat(2000));
  const loop = async () => {
    for (let tries = 1; tries < 100_000; tries++) if (!((await send('next')) instanceof Error)) return tries;
    return undefined;
  };
  expect(await run(loop())).toBeGreaterThan(1);
});

test('an unknown topic fails at once, and works once it exists', async () => {
  const { broker, simulation, send } = await simulate();
  expect(await simulation.run(send('a', { topic: 'u' }), 100)).toMatchObject(notWritten('UNKNOWN_TOPIC'));
  broker.createTopic('u');
  expect(await simulation.run(send('b', { topic: 'u' }), 100)).toEqual({
    topic: 'u',
    partition: 0,
    offset: 0,
  });
});

test('a wrong address is named within seconds', async () => {
  const { simulation, send } = await simulate({ brokers: 'broker:1' });
  expect(await simulation.run(send('a'), 5000)).toMatchObject({
    ...notWritten('UNREACHABLE'),
    message: expect.stringContaining('broker:1'),
  });
});

test('close delivers what lingers, drops its sockets and refuses more', async () => {
  const { broker, client, producer, simulation, run, send } = await simulate({ lingerMs: 60_000 });
  void send('a');
  await simulation.run(producer[Symbol.asyncDispose](), 1000);
  expect(broker.values('t')).toEqual(['a']);
  expect(await run(send('b'))).toMatchObject(notWritten('CLOSED'));
  await expect(producer.ready()).rejects.toMatchObject({ code: 'CLOSED' });
  await simulation.runFor(100);
  expect(client.openSockets).toBe(0);
});

test('an aborted close fails what is left, saying what may have been written', async () => {
  const { broker, producer, simulation, run, send } = await simulate();
  broker.replyDelayMs = () => 20_000;
  const inFlight = send('a');
  await simulation.runFor(100);
  const queued = send('b');
  await expect(run(producer.close({ signal: AbortSignal.abort('enough') }))).rejects.toBe('enough');
  expect(await inFlight).toMatchObject({ code: 'CLOSED', mayHaveBeenWritten: true });
  expect(await queued).toMatchObject(notWritten('CLOSED'));
});

test('an abort ends the wait but not the delivery, unless it came first', async () => {
  const { broker, producer, run } = await simulate();
  const controller = new AbortController();
  const { signal } = controller;
  const early = producer.send({ topic: 't', value: 'taken' }, { signal });
  controller.abort('enough');
  await expect(early).rejects.toBe('enough');
  await expect(producer.sendMany('t', [{ value: 'not taken' }], { signal })).rejects.toBe('enough');
  await run(producer.flush());
  expect(broker.values('t')).toEqual(['taken']);
});

test.each([
  [{ lingerMS: 5 }, /no option "lingerMS".*lingerMs/],
  [{ compression: 'brotli' }, /compression must be/],
  [{ acks: 1 }, /acks must be/],
  [{ maxInFlight: 0 }, /maxInFlight must be/],
  [{ lingerMs: 500, deliveryTimeoutMs: 500 }, /less than deliveryTimeoutMs/],
])('the options %o are refused', (options, message) => {
  expect(() => new Producer({ brokers: '127.0.0.1:9092', ...options })).toThrow(message);
});
