import { expect, test } from 'vitest';
import { createFile, pattern } from '../contract.fixture.js';
import { connectPeers, Peer } from '../peer.fixture.js';
import { Simulation } from './index.js';

async function twoMachines(seed = 1) {
  const simulation = new Simulation(seed);
  const [a, b] = [simulation.machine('a'), simulation.machine('b')];
  const [onA, onB] = [a.start(), b.start()];
  const { client, server } = await simulation.run(connectPeers(onB.network, onA.network, 'b'));
  return { simulation, a, b, onA, onB, client, server };
}

test('one send arrives whole or in pieces, by the seed', async () => {
  const readCounts = new Set<number>();
  for (let seed = 0; seed < 50; seed++) {
    const { simulation, client, server } = await twoMachines(seed);
    let reads = 0;
    server.onReceived = () => reads++;
    client.send('12345678');
    await simulation.runFor(1000);
    expect(String(server.bytes)).toBe('12345678');
    readCounts.add(reads);
  }
  expect([...readCounts]).toEqual(expect.arrayContaining([1, 2, 3]));
});

test('a partition holds back one direction until it heals, and loses nothing', async () => {
  const { simulation, a, b, client, server } = await twoMachines();
  const content = pattern(1_000_000);
  const heal = a.partitionTo(b);
  client.send(content);
  server.send('hello');
  await simulation.runFor(5000);
  expect([server.receivedBytes, String(client.bytes)]).toEqual([0, 'hello']);
  heal();
  await simulation.run(server.receive(content.length));
  expect(server.bytes.equals(content)).toBe(true);
});

test('connecting through a partition waits for the signal, or times out', async () => {
  const { simulation, a, b, onA, onB } = await twoMachines();
  const address = { host: 'b', port: 9092 };
  const accepted = new Peer();
  await simulation.run(onB.network.listen(address, accepted.attach));
  const heal = b.partitionTo(a);
  const stop = new AbortController();
  simulation.clock.after(500, () => stop.abort(new Error('gave up')));
  await expect(simulation.run(onA.network.connect(address, new Peer().attach, stop.signal))).rejects.toThrow(
    'gave up',
  );
  await simulation.run(accepted.whenClosed);
  await expect(simulation.run(onA.network.connect(address, new Peer().attach))).rejects.toThrow('ETIMEDOUT');
  heal();
  expect(await simulation.run(onA.network.connect(address, new Peer().attach))).toMatchObject({
    remote: 'b:9092',
  });
});

test('only the right name reaches a listener', async () => {
  const { simulation, onA, onB } = await twoMachines();
  const attach = () => new Peer();
  const connect = (host: string) => simulation.run(onA.network.connect({ host, port: 1 }, attach));
  await simulation.run(onB.network.listen({ host: '127.0.0.1', port: 1 }, attach));
  await expect(connect('b')).rejects.toThrow('ECONNREFUSED');
  await expect(connect('127.0.0.1')).rejects.toThrow('ECONNREFUSED');
  await expect(connect('c')).rejects.toThrow('ENOTFOUND');
  await expect(simulation.run(onB.network.listen({ host: 'a', port: 2 }, attach))).rejects.toThrow(
    'Cannot listen on a:2',
  );
});

test('a reset reaches both ends and finishes their sends', async () => {
  const { simulation, a, b, client, server } = await twoMachines();
  server.socket.pause();
  const sent = client.send(pattern(1_000_000));
  await simulation.runFor(10);
  a.resetConnectionsWith(b);
  const closes = await simulation.run(Promise.all([client.whenClosed, server.whenClosed, sent]));
  expect(closes).toMatchObject([{ code: 'CONNECTION_LOST' }, { code: 'CONNECTION_LOST' }, undefined]);
});

test('a killed process hears nothing more, while its peer sees the close and its port is freed', async () => {
  const { simulation, b, onB, client, server } = await twoMachines();
  const address = { host: '0.0.0.0', port: 9092 };
  await simulation.run(onB.network.listen(address, server.attach));
  let done = false;
  server.socket.send([Buffer.from('unsent')], () => {
    done = true;
  });
  onB.kill();
  await simulation.runFor(1000);
  expect([client.closeCount, client.receivedBytes, server.closeCount, done]).toEqual([1, 0, 0, false]);
  expect(await simulation.run(b.start().network.listen(address, server.attach))).toMatchObject({
    port: 9092,
  });
});

test('a power cut is silent until the machine is back and is sent something', async () => {
  const { simulation, b, client } = await twoMachines();
  b.powerCut();
  client.send('anyone?');
  await simulation.runFor(10_000);
  expect(client.closeCount).toBe(0);
  b.start();
  expect(await simulation.run(client.whenClosed, 1000)).toMatchObject({ code: 'CONNECTION_LOST' });
});

test('keep-alive notices a machine that stays off', async () => {
  const { simulation, b, client } = await twoMachines();
  b.powerCut();
  expect(await simulation.run(client.whenClosed)).toMatchObject({ code: 'CONNECTION_LOST' });
});

test('a read error in a range is DISK_FAILED', async () => {
  const { simulation, b, onB, server } = await twoMachines();
  const file = await simulation.run(createFile(onB, '/f', 'abc'));
  b.drive.fail(({ operation }) => operation === 'read');
  server.send({ file, position: 0, lengthBytes: 3 });
  expect(await simulation.run(server.whenClosed)).toMatchObject({
    code: 'DISK_FAILED',
    cause: { code: 'EIO' },
  });
});
