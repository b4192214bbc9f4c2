import { context, propagation, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { Admin } from '@tailrace/admin';
import { Consumer, withTraceContext } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, expect, test } from 'vitest';

const TOPICS = ['early', 'ways', 'headers', 'callback', 'lazy', 'work', 'dead', 'in', 'out', 'dead-once'];
const cluster = await startCluster({ topics: TOPICS });
const { brokers } = cluster;
const producer = new Producer({ brokers });
const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
const tracer = trace.getTracer('test');

afterAll(async () => {
  await producer.close();
  await cluster.close();
});

const activeIds = () => {
  const { traceId, spanId } = trace.getActiveSpan()?.spanContext() ?? {};
  return traceId && `${traceId}-${spanId}`;
};

/** Runs `work` in a new trace, and gives its span's ids. */
const inSpan = (work) =>
  tracer.startActiveSpan('send', { root: true }, async (span) => {
    await work();
    span.end();
    return activeIds();
  });

async function read(topic) {
  await using consumer = new Consumer({ brokers, topics: [topic] });
  const records = [];
  for await (const batch of consumer.batches({ untilEnd: true })) records.push(...batch);
  return records;
}

const idsIn = async (topic) => (await read(topic)).map((record) => withTraceContext(record, activeIds));
const headersIn = async (topic) =>
  (await read(topic)).map(({ headers }) => headers.map(({ key, value }) => `${key}=${value}`));

test('records carry nothing until the SDK is registered, which can be after a producer has begun', async () => {
  await inSpan(() => producer.send({ topic: 'early', value: 'before' }));
  provider.register();
  const ids = await inSpan(() => producer.send({ topic: 'early', value: 'after' }));
  await producer.send({ topic: 'early', value: 'in no span' });
  await using untraced = new Producer({ brokers, traceContext: false });
  await inSpan(() => untraced.send({ topic: 'early', value: 'opted out' }));
  expect(await headersIn('early')).toEqual([[], [`traceparent=00-${ids}-01`], [], []]);
});

test('every way of sending carries its own context, also where they overlap', async () => {
  await using transactional = new Producer({ brokers, transactionalId: 'traced' });
  const topic = 'ways';
  const ways = {
    conditional: (value) => producer.send({ topic, value, expectedOffset: 0 }),
    send: (value) => producer.send({ topic, value }),
    sendMany: (value) => producer.sendMany(topic, [{ value }, { value }]),
    transaction: (value) => transactional.transaction((tx) => tx.send({ topic, value })),
    queuedTransaction: (value) => transactional.transaction((tx) => tx.sendMany(topic, [{ value }])),
  };
  const send = async ([name, way]) => [name, await inSpan(() => way(name))];
  const [first, ...others] = Object.entries(ways);
  const sent = Object.fromEntries([await send(first), ...(await Promise.all(others.map(send)))]);
  const records = await read(topic);
  expect(records).toHaveLength(6);
  expect(new Set(Object.values(sent)).size).toBe(5);
  for (const record of records) expect(withTraceContext(record, activeIds)).toBe(sent[`${record.value}`]);
});

test("a record's own headers stay, its own context wins, and bad headers are still refused", async () => {
  const topic = 'headers';
  const own = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  const given = Object.freeze({ a: '1' });
  const ids = await inSpan(async () => {
    await producer.send({ topic, headers: given });
    await producer.send({ topic, headers: Object.freeze([{ key: 'b', value: '2' }]) });
    await producer.send({ topic, headers: { traceparent: own } });
    for (const headers of [new Map(), 'text', null, [null]])
      await expect(producer.send({ topic, headers })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  });
  const added = `traceparent=00-${ids}-01`;
  expect(await headersIn(topic)).toEqual([['a=1', added], ['b=2', added], [`traceparent=${own}`]]);
  for (const value of [null, Buffer.from('nonsense')])
    expect(withTraceContext({ headers: [{ key: 'traceparent', value }] }, activeIds)).toBeUndefined();
});

test("a send's callback runs in the context of its send", async () => {
  const seen = [];
  const send = () =>
    new Promise((resolve) => producer.send({ topic: 'callback' }, () => resolve(seen.push(activeIds()))));
  expect(await Promise.all([inSpan(send), inSpan(send)])).toEqual(seen);
});

test("a query that a handler returns, and that starts when awaited, runs in its record's context", async () => {
  const ids = await inSpan(() => producer.send({ topic: 'lazy' }));
  const seen = [];
  // biome-ignore lint/suspicious/noThenProperty: as the queries of Prisma and Knex have.
  const query = { then: (resolve) => resolve(seen.push(activeIds())) };
  await using consumer = new Consumer({ brokers, topics: ['lazy'] });
  await inSpan(() => consumer.run(() => query, { untilEnd: true }));
  expect(seen).toEqual([ids]);
});

test("a handler's spans are children of the sender's, through retries, a dead letter and its replay", async () => {
  const withBaggage = (work) =>
    context.with(
      propagation.setBaggage(context.active(), propagation.createBaggage({ tenant: { value: 't1' } })),
      work,
    );
  const good = await inSpan(() => withBaggage(() => producer.send({ topic: 'work', key: 'good' })));
  const bad = await inSpan(() => producer.send({ topic: 'work', key: 'bad' }));
  await producer.sendMany('work', [{ key: 'plain' }, { key: 'bad, and plain' }]);

  exporter.reset();
  let tenant: string | undefined;
  const handle = async ({ key }) => {
    await new Promise(setImmediate);
    tracer.startSpan(`${key}`).end();
    tenant ??= propagation.getActiveBaggage()?.getEntry('tenant')?.value;
    if (`${key}`.startsWith('bad')) throw new Error('It fails.');
  };
  await using consumer = new Consumer({ brokers, topics: ['work'], group: 'workers' });
  const options = { concurrency: 4, retries: 1, backoffMs: 1, deadLetterTopic: 'dead', untilEnd: true };
  // The span around the whole run is no record's parent.
  await inSpan(() => consumer.run(handle, options));

  await provider.forceFlush();
  const parentsOf = (name) =>
    exporter
      .getFinishedSpans()
      .filter((span) => span.name === name)
      .map(({ parentSpanContext: parent }) => parent && `${parent.traceId}-${parent.spanId}`);
  expect(['good', 'bad', 'plain'].map(parentsOf)).toEqual([[good], [bad, bad], [undefined]]);
  expect(tenant).toBe('t1');
  expect((await idsIn('dead')).sort()).toEqual([bad, undefined]);

  await using admin = new Admin({ brokers });
  await inSpan(() => admin.replayDeadLetters({ from: 'dead', to: 'work' }));
  expect((await idsIn('work')).slice(4).sort()).toEqual([bad, undefined]);
});

test("under exactlyOnce, output has its handler's context and a dead letter its record's", async () => {
  const sent = [];
  for (const value of ['passed on', 'in a span', 'bad'])
    sent.push(await inSpan(() => producer.send({ topic: 'in', value })));
  await producer.send({ topic: 'in', value: 'plain' });

  let inner: string | undefined;
  const handle = async ({ value }, { send }) => {
    if (`${value}` === 'bad') throw new Error('It fails.');
    if (`${value}` === 'in a span') inner = await inSpan(() => send({ topic: 'out', value }));
    else send({ topic: 'out', value });
  };
  await using consumer = new Consumer({ brokers, topics: ['in'], group: 'once' });
  const options = { exactlyOnce: true, retries: 0, deadLetterTopic: 'dead-once', untilEnd: true };
  await inSpan(() => consumer.run(handle, options));
  expect(await idsIn('out')).toEqual([sent[0], inner, undefined]);
  expect(await idsIn('dead-once')).toEqual([sent[2]]);
});
