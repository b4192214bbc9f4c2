import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sleep } from './clock.js';
import { createFile, pattern, type RunScenario, type Scenario } from './contract.fixture.js';
import { connectPeers, Peer } from './peer.fixture.js';

const host = '127.0.0.1';
/** More than the system buffers for a connection that is not being read. */
const flood = pattern(16 * 1024 * 1024);

const scenarios: Record<string, Scenario> = {
  async 'bytes cross in order, both ways at once'({ network }) {
    const { client, server, port } = await connectPeers(network);
    expect(client.socket.remote).toBe(`${host}:${port}`);
    expect(server.socket.remote).toMatch(/^.+:\d+$/);
    const content = pattern(600_000);
    for (const peer of [client, server]) {
      for (let at = 0; at < 3000; at += 2) peer.socket.send([content.subarray(at, at + 2), Buffer.alloc(0)]);
      peer.socket.send([content.subarray(3000)]);
    }
    await Promise.all([client.receive(content.length), server.receive(content.length)]);
    expect([client.bytes.equals(content), server.bytes.equals(content)]).toEqual([true, true]);
    client.socket.end();
    expect(await Promise.all([client.whenClosed, server.whenClosed])).toEqual([undefined, undefined]);
  },

  async 'a socket can send and end while it is being attached'({ network }) {
    const listener = await network.listen({ host, port: 0 }, (socket) => {
      socket.send([Buffer.from('go away')]);
      socket.end();
      return new Peer();
    });
    const client = new Peer();
    await network.connect({ host, port: listener.port }, client.attach);
    expect([await client.whenClosed, String(client.bytes)]).toEqual([undefined, 'go away']);
    listener.close();
  },

  async 'done comes after send returns, in order, and frees the memory'({ network }) {
    const { client, server } = await connectPeers(network);
    const calls: string[] = [];
    const memory = pattern(1_000_000);
    client.socket.send([], () => calls.push('empty'));
    client.socket.send([memory], () => {
      memory.fill(0);
      calls.push('large');
    });
    client.socket.send([], () => calls.push('last'));
    expect(calls).toEqual([]);
    client.socket.end();
    await Promise.all([client.whenClosed, server.whenClosed]);
    expect(calls).toEqual(['empty', 'large', 'last']);
    expect(server.bytes.equals(pattern(memory.length))).toBe(true);
  },

  async 'file ranges keep their place among buffers when the reader stalls'(platform, folder) {
    const { client, server } = await connectPeers(platform.network);
    const file = await createFile(platform, join(folder, 'a'), flood);
    const range = (position: number, lengthBytes: number) => ({ file, position, lengthBytes });
    client.socket.pause();
    let sent = false;
    const first = server.send('<', range(3, flood.length - 3), range(9, 0), range(1, 2), '>').then(() => {
      sent = true;
    });
    const second = server.send(flood.subarray(0, 3_000_000), range(100, 5000), '!');
    await sleep(platform.clock, 100);
    expect(sent).toBe(false);

    client.socket.resume();
    await Promise.all([first, second]);
    await file.close();
    server.socket.end();
    expect(await client.whenClosed).toBeUndefined();
    const expected = [
      [Buffer.from('<'), flood.subarray(3), flood.subarray(1, 3), Buffer.from('>')],
      [flood.subarray(0, 3_000_000), flood.subarray(100, 5100), Buffer.from('!')],
    ];
    expect(client.bytes.equals(Buffer.concat(expected.flat()))).toBe(true);
  },

  async 'ranges sent at once on two connections are not mixed'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), flood);
    const [one, other] = [await connectPeers(platform.network), await connectPeers(platform.network)];
    const lengthBytes = 1_000_000;
    await other.server.send({ file, position: 0, lengthBytes });
    await Promise.all([
      one.server.send({ file, position: 7, lengthBytes }),
      other.server.send({ file, position: lengthBytes, lengthBytes }),
      one.client.receive(lengthBytes),
      other.client.receive(2 * lengthBytes),
    ]);
    await file.close();
    expect(one.client.bytes.equals(flood.subarray(7, 7 + lengthBytes))).toBe(true);
    expect(other.client.bytes.equals(flood.subarray(0, 2 * lengthBytes))).toBe(true);
    for (const { client } of [one, other]) client.socket.destroy();
  },

  async 'a paused reader gets at most one more read, and holds the sender back'({ network, clock }) {
    const { client, server } = await connectPeers(network);
    let reads = 0;
    server.onReceived = () => {
      reads++;
      server.socket.resume();
      server.socket.pause();
    };
    let sent = false;
    client.socket.send([flood], () => {
      sent = true;
    });
    await sleep(clock, 100);
    expect(sent).toBe(false);
    expect(reads).toBeLessThanOrEqual(2);
    const all = server.receive(flood.length);
    server.socket.resume();
    await all;
    expect(server.bytes.equals(flood)).toBe(true);
    server.socket.destroy();
  },

  async 'a file shorter than its range closes the connection with DISK_FAILED'(platform, folder) {
    const { client, server } = await connectPeers(platform.network);
    const file = await createFile(platform, join(folder, 'short'), 'abc');
    await server.send({ file, position: 1, lengthBytes: 10 }, 'never');
    expect(await server.whenClosed).toMatchObject({
      code: 'DISK_FAILED',
      message: expect.stringContaining(file.path),
    });
    await client.whenClosed;
    expect(['', 'bc']).toContain(String(client.bytes));
    await file.close();
  },

  async 'a reader that leaves in the middle of a range is not taken for a disk fault'(platform, folder) {
    const { client, server } = await connectPeers(platform.network);
    const file = await createFile(platform, join(folder, 'a'), flood);
    client.onReceived = () => client.socket.destroy();
    await server.send({ file, position: 0, lengthBytes: flood.length });
    await file.close();
    expect(await server.whenClosed).toMatchObject({ code: 'CONNECTION_LOST' });
  },

  async 'destroy drops what is queued, finishes every send and then reports its error once'(
    platform,
    folder,
  ) {
    const { client, server } = await connectPeers(platform.network);
    const file = await createFile(platform, join(folder, 'a'), flood);
    const range = { file, position: 0, lengthBytes: flood.length };
    const closesSeen: number[] = [];
    client.socket.pause();
    for (const part of [range, flood, range])
      server.socket.send([part], () => closesSeen.push(server.closeCount));
    await sleep(platform.clock, 20);

    const error = new Error('enough');
    server.socket.destroy(error);
    server.socket.destroy(new Error('too late'));
    expect(server.closeCount).toBe(0);
    expect(await server.whenClosed).toBe(error);
    expect(closesSeen).toEqual([0, 0, 0]);
    await file.close();

    await server.send('after the close', range);
    server.socket.pause();
    server.socket.resume();
    server.socket.holdProcess(false);
    server.socket.end();
    client.socket.resume();
    await client.whenClosed;
    expect(client.bytes.equals(flood.subarray(0, client.receivedBytes))).toBe(true);
    expect([server.closeCount, client.closeCount]).toEqual([1, 1]);
  },

  async 'the last bytes before end reach a peer that is still sending'({ network }) {
    const { client, server } = await connectPeers(network);
    let bytesAtEnd = 0;
    server.onReceived = () => {
      bytesAtEnd ||= server.receivedBytes;
      server.socket.send([Buffer.from('refused')]);
      server.socket.end();
      server.socket.send([Buffer.from('dropped')]);
    };
    client.socket.send([flood]);
    await Promise.all([client.whenClosed, server.whenClosed]);
    expect([String(client.bytes), server.receivedBytes]).toEqual(['refused', bytesAtEnd]);
  },

  async 'end does not wait for ever on a peer that has stopped reading'({ network }) {
    const { client, server } = await connectPeers(network);
    client.socket.pause();
    server.socket.send([pattern(1000)]);
    server.socket.end();
    expect(await server.whenClosed).toBeUndefined();
    client.socket.resume();
    await client.whenClosed;
    expect(client.bytes).toEqual(pattern(1000));
  },

  async 'a port in use is named, and is free again once closed'({ network }) {
    const attach = () => new Peer();
    const listener = await network.listen({ host, port: 0 }, attach);
    const { port } = listener;
    await expect(network.listen({ host, port }, attach)).rejects.toMatchObject({
      code: 'PORT_IN_USE',
      message: expect.stringContaining(`${host}:${port}`),
    });
    listener.close();
    (await network.listen({ host, port }, attach)).close();
  },

  async 'a refused connection names the address and the cause, and attaches nothing'({ network }) {
    const { client, port } = await connectPeers(network);
    const refused = new Peer();
    await expect(network.connect({ host, port }, refused.attach)).rejects.toMatchObject({
      code: 'UNREACHABLE',
      message: expect.stringMatching(`${host}:${port}.*ECONNREFUSED`),
    });
    expect(refused.socket).toBeUndefined();
    client.socket.destroy();
  },

  async 'a signal ends an attempt to connect, but not a connection'({ network }) {
    const listener = await network.listen({ host, port: 0 }, (socket) => {
      const echo = new Peer();
      echo.onReceived = () => socket.send([echo.bytes]);
      return echo;
    });
    const address = { host, port: listener.port };
    const client = new Peer();
    const reason = new Error('no longer wanted');
    await expect(network.connect(address, client.attach, AbortSignal.abort(reason))).rejects.toBe(reason);

    const during = new AbortController();
    const attempt = network.connect(address, client.attach, during.signal);
    during.abort(reason);
    await expect(attempt).rejects.toBe(reason);
    expect(client.socket).toBeUndefined();

    const after = new AbortController();
    await network.connect(address, client.attach, after.signal);
    after.abort(reason);
    await client.send('x');
    await client.receive(1);
    expect(client.closeCount).toBe(0);
    client.socket.destroy();
    listener.close();
  },
};

export function describeNetworkContract(run: RunScenario) {
  describe('the Network contract', () => {
    for (const [name, scenario] of Object.entries(scenarios)) test(name, () => run(scenario));
  });
}
