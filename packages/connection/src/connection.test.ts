import { TailraceError } from '@tailrace/errors';
import { sleep } from '@tailrace/platform';
import { encodeFrame, FrameFlag, FrameType } from '@tailrace/protocol';
import { DataCalls } from '@tailrace/rpc';
import { expect, test, vi } from 'vitest';
import { Connection } from './connection.js';
import { scriptedCluster } from './scripted-broker.fixture.js';

const never = () => new Promise(() => {});

function open({ platform }, options = {}) {
  const settings = { platform, connectTimeoutMs: 3000, requestTimeoutMs: 30_000 };
  return Connection.open({ host: 'a', port: 9092 }, settings, options);
}

async function connected(handlers, options = {}) {
  const world = scriptedCluster();
  const broker = await world.startBroker('a', handlers);
  return { ...world, broker, connection: await world.run(open(world, options)) };
}

test('replies find their requests in any order, and an error fails only its own', async () => {
  const world = await connected({
    async produce(body) {
      await sleep(world.simulation.clock, body[0]);
      if (body[0] === 20) throw new TailraceError('NOT_LEADER', 'It moved.');
      return body;
    },
  });
  const settled = [];
  const send = (delayMs) =>
    world.connection.request(FrameType.produce, [Buffer.of(delayMs)]).then(
      (reply) => settled.push([delayMs, reply[0]]),
      (error) => settled.push([delayMs, error.code]),
    );
  await world.run(Promise.all([send(200), send(20), send(100)]));
  expect(settled).toEqual([
    [20, 'NOT_LEADER'],
    [100, 100],
    [200, 200],
  ]);
});

test('memory is released once and never during the call, also on a closed connection', async () => {
  const { connection, run, simulation } = await connected({ produce: (body) => body });
  for (const outcome of ['fulfilled', 'rejected']) {
    const released = vi.fn();
    const reply = connection.request(FrameType.produce, [Buffer.alloc(100)], released);
    expect(released).not.toHaveBeenCalled();
    expect(await run(Promise.allSettled([reply]))).toMatchObject([{ status: outcome }]);
    connection.close();
    await simulation.runFor(100);
    expect(released).toHaveBeenCalledOnce();
  }
});

test('notifications reach the broker, and its pushes reach the handler', async () => {
  const onPush = vi.fn();
  const world = await connected({ credit: (body, peer) => peer.push(FrameType.deliver, [body]) }, { onPush });
  world.connection.notify(FrameType.credit, [Buffer.from('echo')]);
  await world.simulation.runFor(100);
  expect(onPush.mock.calls).toMatchObject([[{ type: FrameType.deliver, body: Buffer.from('echo') }]]);
});

test('a request times out even while others are answered', async () => {
  const { connection, failureOf, platform } = await connected({ produce: never });
  const chatter = async () => {
    for (;;) await connection.call(DataCalls.ping, {}).then(() => sleep(platform.clock, 500));
  };
  chatter().catch(() => {});
  const { error, tookMs } = await failureOf(connection.request(FrameType.produce, []));
  expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('a:9092') });
  expect(Math.floor(tookMs / 1000)).toBe(30);
  expect(connection.isOpen).toBe(false);
});

test('requests set no timers', async () => {
  const { connection, platform, run } = await connected({});
  const after = vi.spyOn(platform.clock, 'after');
  const replies = Array.from({ length: 100 }, () => connection.call(DataCalls.ping, {}));
  expect(after).not.toHaveBeenCalled();
  await run(Promise.all(replies));
});

test('a stall of the client is not blamed on the broker', async () => {
  const world = await connected({
    produce: (body) => sleep(world.simulation.clock, 121_000).then(() => body),
  });
  const reply = world.connection.request(FrameType.produce, [Buffer.of(1)]);
  await world.simulation.runFor(100);
  world.platform.pause();
  await world.simulation.runFor(120_000);
  world.platform.resume();
  expect(await world.run(reply)).toEqual(Buffer.of(1));
});

test('an idle connection stays open until pings go unanswered', async () => {
  const onClose = vi.fn();
  const { broker, simulation } = await connected({}, { onClose });
  await simulation.runFor(120_000);
  expect(onClose).not.toHaveBeenCalled();
  broker.pause();
  await simulation.runFor(40_000);
  expect(onClose.mock.calls).toMatchObject([[{ code: 'TIMEOUT' }]]);
});

test('waiting requests fail when the broker dies', async () => {
  const { broker, connection, failureOf } = await connected({ produce: never });
  const reply = connection.request(FrameType.produce, []);
  broker.kill();
  expect((await failureOf(reply)).error).toMatchObject({ code: 'CONNECTION_LOST', retriable: true });
});

test.each([
  { name: 'a reply to nothing', head: { type: FrameType.ping, flags: FrameFlag.reply, requestId: 99 } },
  { name: 'a push that nobody expects', head: { type: FrameType.deliver, flags: 0, requestId: 0 } },
])('$name closes the connection', async ({ head }) => {
  const produce = (_body, { socket }) => never(socket.send(encodeFrame(head, [])));
  const { connection, failureOf } = await connected({ produce });
  const { error } = await failureOf(connection.request(FrameType.produce, []));
  expect(error).toMatchObject({ code: 'PROTOCOL_VIOLATION', message: expect.stringContaining('a:9092') });
});

test.each([
  {
    name: 'speaks HTTP',
    act: (socket) => socket.send([Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n')]),
    code: 'PROTOCOL_VIOLATION',
    says: "a:9092: This port does not speak Tailrace's data protocol",
  },
  {
    name: 'speaks a newer version',
    act: (socket) => socket.send([Buffer.from('f454524300080009', 'hex')]),
    code: 'UNSUPPORTED_VERSION',
    says: 'versions 8 to 9',
  },
  { name: 'hangs up', act: (socket) => socket.end(), code: 'UNREACHABLE', says: 'before closing it' },
  { name: 'says nothing', act() {}, code: 'UNREACHABLE', says: 'as a Tailrace broker within 3000 ms' },
])('opening fails clearly when the peer $name', async ({ act, code, says }) => {
  const world = scriptedCluster();
  const attach = (socket) => ({ space: () => Buffer.alloc(64), received: () => act(socket), closed() {} });
  await world.run(world.simulation.machine('a').start().network.listen({ host: 'a', port: 9092 }, attach));
  const { error } = await world.failureOf(open(world));
  expect(error).toMatchObject({ code, message: expect.stringContaining(says) });
  await world.simulation.runFor(100);
  expect(world.client.openSockets).toBe(0);
});
