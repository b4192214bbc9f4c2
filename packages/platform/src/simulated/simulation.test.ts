import { expect, test } from 'vitest';
import { repeat, sleep } from '../clock.js';
import { createFile } from '../contract.fixture.js';
import { connectPeers } from '../peer.fixture.js';
import { SeededRandom, Simulation } from './index.js';
import { oneMachine } from './simulation.fixture.js';

test('timers fire by time and then in order, with promises run out in between', async () => {
  const { simulation, process } = oneMachine();
  const { clock } = process;
  const start = clock.now();
  const calls: string[] = [];
  clock.after(20, () => calls.push('late'));
  clock.after(10, async () => {
    for (let step = 0; step < 100; step++) await undefined;
    calls.push('first');
  });
  clock.after(10, () => calls.push('second'));
  clock.after(5, () => calls.push('cancelled')).cancel();
  clock.defer(() => calls.push('deferred'));
  await simulation.runFor(15);
  expect(calls).toEqual(['deferred', 'first', 'second']);
  expect([clock.monotonic(), clock.now() - start]).toEqual([15, 15]);
});

test('run reports a deadlock, and a wait that outlasts its limit', async () => {
  const { simulation, process } = oneMachine();
  await expect(simulation.run(new Promise(() => {}))).rejects.toThrow('Deadlock');
  repeat(process.clock, 100, () => {});
  await expect(simulation.run(new Promise(() => {}), 5000)).rejects.toThrow('not settled after 5000 ms');
});

test('an exception in a callback fails the run', async () => {
  const { simulation, process } = oneMachine();
  process.clock.defer(() => {
    throw new Error('boom');
  });
  await expect(simulation.runFor(1)).rejects.toThrow('boom');
});

test('nothing that a killed process waits for ever settles', async () => {
  const { simulation, process } = oneMachine();
  const calls = () => [
    sleep(process.clock, 1),
    process.disk.list('/'),
    process.disk.list('/missing'),
    process.network.connect({ host: 'a', port: 1 }, () => expect.unreachable()),
  ];
  const before = calls();
  process.kill();
  await expect(simulation.run(Promise.race([...before, ...calls()]))).rejects.toThrow('Deadlock');
});

test('a paused process catches up in order, and can cancel a timer that came due', async () => {
  const { simulation, drive, process } = oneMachine();
  const calls: string[] = [];
  process.disk.open('/f', 'write').then(() => calls.push('opened'));
  process.clock.after(50, () => overdue.cancel());
  const overdue = process.clock.after(60, () => calls.push('cancelled'));
  process.clock.after(70, () => calls.push(`timer at ${process.clock.monotonic()}`));
  process.pause();
  await simulation.runFor(1000);
  expect([calls, drive.listFiles('/')]).toEqual([[], ['/f']]);
  process.resume();
  await simulation.runFor(1);
  expect(calls).toEqual(['opened', 'timer at 1000']);
});

test('one seed replays exactly, and another does not', async () => {
  const play = async (seed: number) => {
    const lines: string[] = [];
    const simulation = new Simulation(seed, (line) => lines.push(line));
    const machine = simulation.machine('server');
    const [here, there] = [simulation.machine('client').start(), machine.start()];
    const { client, server } = await simulation.run(connectPeers(there.network, here.network, 'server'));
    const file = await simulation.run(createFile(there, '/log', ''));
    await simulation.run(there.disk.syncFolder('/'));
    server.onReceived = () => file.write([server.bytes], 0);
    repeat(here.clock, 1, () => client.send(here.random.bytes(700)));
    machine.drive.when(
      ({ number }) => number === 30,
      () => machine.powerCut(),
    );
    await simulation.run(there.killed);
    return { lines, hash: simulation.traceHash, log: machine.drive.readFile('/log') };
  };
  const first = await play(7);
  expect(first.lines.length).toBeGreaterThan(50);
  expect(await play(7)).toEqual(first);
  expect((await play(8)).hash).not.toBe(first.hash);
});

test('neighbouring seeds start out evenly spread', () => {
  const counts = [0, 0, 0, 0];
  for (let seed = 0; seed < 1000; seed++) counts[new SeededRandom(seed).below(4)]++;
  expect(Math.min(...counts)).toBeGreaterThan(200);
});
