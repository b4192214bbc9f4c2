import { expect, test } from 'vitest';
import { simulated } from './simulated-group.fixture.js';
import { offsetsOf, outcomeOf, range } from './topics.fixture.js';

const offsetsIn = (partition, ...members) =>
  offsetsOf(members.flatMap(({ seen }) => seen).filter((each) => each.partition === partition)).sort(
    (a, b) => a - b,
  );

test('a handler that awaits for 60 s keeps its partitions, and shows as their blockage', () =>
  simulated(1, async ({ member, write, wait, committed, cluster }) => {
    await write(2);
    const slow = member();
    slow.read(({ offset }) => offset === 1 && slow.work(60_000));
    await wait(59_000);
    expect(await committed()).toEqual([1]);
    const described = await cluster.admin.describeGroup({ name: 'g' });
    expect(JSON.stringify(described)).toMatch(/"blockage":\{[^}]*"offset":1,/);
    await wait(3000);
    expect(await committed()).toEqual([2]);
    expect(slow.events).toEqual(['assign 0']);
  }));

test('a member joining a group of ten does not pause the partitions that stay put', () =>
  simulated(22, async ({ member, write, wait, nowMs }) => {
    const members = [];
    // Whoever hands a partition over is slow about it.
    const handover = { isSlow: false };
    for (const index of range(0, 10)) {
      const onRevoke = (given) => {
        if (!handover.isSlow) return undefined;
        members[index].events.push(...given);
        return members[index].work(1000);
      };
      members[index] = member({ onAssign: undefined, onRevoke });
      members[index].read();
    }
    await wait(2000);
    handover.isSlow = true;
    const newcomer = member();
    const writtenAtMs = [];
    for (const round of range(0, 20)) {
      if (round === 3) newcomer.read();
      await write(1);
      writtenAtMs.push(nowMs());
      await wait(100);
    }

    const moved = newcomer.consumer.assignment();
    expect(moved).toHaveLength(2);
    expect(members.flatMap(({ events }) => events)).toEqual(expect.arrayContaining(moved));
    expect(members.flatMap(({ events }) => events)).toHaveLength(2);
    const stayed = members
      .flatMap(({ seen }) => seen)
      .filter((each) => !moved.some((m) => m.partition === each.partition));
    expect(Math.max(...stayed.map(({ offset, atMs }) => atMs - writtenAtMs[offset]))).toBeLessThan(50);
    for (const partition of range(0, 22))
      expect(offsetsIn(partition, newcomer, ...members)).toEqual(range(0, 20));
  }));

test('a partition moves only once the batch in hand is done and committed', () =>
  simulated(2, async ({ member, write, wait, committed }) => {
    const [first, second] = [member(), member()];
    await first.consumer.positions();
    const loop = first.consumer.batches();
    await Promise.all([loop.next(), write(1)]);
    await wait(500);
    await write(4);
    await wait(500);
    expect(new Set((await loop.next()).value.map(({ partition }) => partition)).size).toBe(2);
    second.read();
    await wait(30_000);
    expect(second.consumer.assignment()).toEqual([]);
    loop.next();
    await wait(500);
    expect(await committed()).toEqual([5, 5]);
    expect([second.consumer.assignment().length, second.seen]).toEqual([1, []]);
  }));

test.each(['dies', 'freezes'])('when the coordinator %s, nothing moves and commits go on', (fault) =>
  simulated(2, async ({ member, write, wait, committed, coordinator, nowMs }) => {
    const members = [member(), member()];
    for (const { read } of members) read();
    await wait(2000);
    const before = members.map(({ events }) => [...events]);
    const node = await coordinator();
    if (fault === 'dies') void node.stop('kill', () => new Promise(() => {}));
    else node.process.pause();
    const startMs = nowMs();
    await write(3);
    while (String(await committed()) !== '3,3') await wait(50);
    expect(nowMs() - startMs).toBeLessThan(6000);
    await wait(20_000);
    expect(members.map(({ events }) => events)).toEqual(before);
    for (const partition of [0, 1]) expect(offsetsIn(partition, ...members)).toEqual([0, 1, 2]);
  }),
);

test('a member that wakes from a freeze hands out nothing that it had buffered, and joins again', () =>
  simulated(1, async ({ member, write, wait }) => {
    await write(100);
    const [frozen, other] = [member(), member()];
    frozen.read(() => frozen.work(100));
    await wait(2000);
    frozen.process.pause();
    const seenCount = frozen.seen.length;
    other.read();
    await wait(20_000);
    expect(other.seen.at(-1).offset).toBe(99);
    frozen.process.resume();
    await wait(2000);
    expect(frozen.seen).toHaveLength(seenCount);
    expect(frozen.events).toEqual(['assign 0', 'lost 0']);

    await other.consumer.close();
    await write(1);
    await wait(500);
    expect(offsetsOf(frozen.seen.slice(seenCount))).toEqual([100]);
  }));

test('a member that is cut off stops at the end of its lease, and cannot commit to what it lost', () =>
  simulated(1, async ({ member, write, wait, committed, cluster }) => {
    await write(100);
    const [cut, other] = [member({ sessionTimeoutMs: 3000 }), member()];
    const reading = (async () => {
      for await (const record of cut.consumer.records({ commit: 'manual' })) {
        cut.seen.push({ ...record, isShared: other.consumer.assignment().length > 0 });
        await cut.work(100);
      }
    })();
    await wait(1500);
    other.read();
    const heals = cluster.brokers.map(({ machine }) => cut.machine.partitionTo(machine));
    const late = cut.consumer.commit(cut.seen[0]).catch((error) => error);
    await wait(8000);
    expect(cut.seen.filter(({ isShared }) => isShared)).toEqual([]);
    for (const heal of heals) heal();
    expect(await late).toMatchObject({ name: 'PartitionRevokedError', topic: 'log', partition: 0 });
    await wait(1000);
    await expect(cut.consumer.commit(cut.seen[1])).rejects.toMatchObject({ code: 'PARTITION_REVOKED' });
    expect(await committed()).toEqual([100]);
    await Promise.all([cut.consumer.close(), reading]);
  }));

test('a static member restarts without moving anything, and a twin is refused', () =>
  simulated(4, async ({ member, wait }) => {
    const [a, b] = [member({ instanceId: 'a' }), member({ instanceId: 'b' })];
    for (const { read } of [a, b]) read();
    await wait(2000);
    const held = a.consumer.assignment();
    const before = [...b.events];
    await a.consumer.close();
    await wait(5000);
    const successor = member({ instanceId: 'a' });
    successor.read();
    await wait(500);
    expect(successor.consumer.assignment()).toEqual(held);
    const twin = member({ instanceId: 'a', sessionTimeoutMs: 1000 });
    await expect(twin.read()).rejects.toMatchObject({ code: 'INSTANCE_IN_USE' });
    expect(b.events).toEqual(before);
  }));

test('a loop that stops asking loses its partitions after maxIdleMs, and joins again when it asks', () =>
  simulated(1, async ({ member, write, wait }) => {
    await write(3);
    const [stuck, other] = [member({ maxIdleMs: 5000 }), member()];
    stuck.read(({ offset }) => offset === 1 && stuck.work(10_000));
    await wait(4000);
    other.read();
    await wait(3000);
    expect(stuck.events).toEqual(['assign 0', 'lost 0']);
    expect(offsetsOf(other.seen)).toEqual([1, 2]);
    await other.consumer.close();
    await write(1);
    await wait(5000);
    expect(offsetsOf(stuck.seen)).toEqual([0, 1, 3]);
  }));

test('commit() fails for records in hand whose partition has been lost, and once the member has left', () =>
  simulated(1, async ({ member, write, wait, committed }) => {
    await write(3);
    const { consumer } = member({ maxIdleMs: 1000 });
    const loop = consumer.batches({ commit: 'manual', untilEnd: true });
    await loop.next();
    await wait(2000);
    await expect(consumer.commit()).rejects.toMatchObject({ code: 'PARTITION_REVOKED', partition: 0 });
    expect(offsetsOf((await outcomeOf(loop)).records)).toEqual([0, 1, 2]);
    await wait(2000);
    await expect(consumer.commit()).rejects.toMatchObject({ code: 'PARTITION_REVOKED', partition: 0 });
    expect(await committed()).toEqual([]);
  }));

test('a consumer that has left its loop gives its partitions up, and keeps its place if nobody commits', () =>
  simulated(1, async ({ member, write, wait }) => {
    await write(5);
    const { consumer, events } = member();
    const read = async () => offsetsOf((await outcomeOf(consumer.batches({ untilEnd: true }))).records);
    expect(await read()).toEqual(range(0, 5));
    await wait(2500);
    expect(events).toEqual(['assign 0', 'revoke 0']);

    await consumer.seek({ topic: 'log' }, { offset: 3 });
    await wait(20_000);
    expect(consumer.assignment()).toEqual([]);
    expect(await read()).toEqual([3, 4]);
  }));

test('untilEnd waits for a share that is on its way from a dead member', () =>
  simulated(2, async ({ member, write, wait }) => {
    const [holder, heir] = [member({ sessionTimeoutMs: 3000 }), member()];
    holder.read();
    await wait(1500);
    holder.process.kill();
    await write(2);
    expect((await outcomeOf(heir.consumer.batches({ untilEnd: true }))).records).toHaveLength(4);
  }));

test('untilEnd ends for a member that gets no partitions', () =>
  simulated(1, async ({ member, write, wait }) => {
    const [holder, spare] = [member(), member()];
    holder.read();
    await write(2);
    await wait(1500);
    expect(await outcomeOf(spare.consumer.batches({ untilEnd: true }))).toEqual({ batches: [], records: [] });
  }));

test.each([
  { workMs: 3000, expected: [2] },
  { workMs: 60_000, expected: [1] },
])(
  'close drains for 8 s: a record that takes $workMs ms leaves the commit at $expected',
  ({ workMs, expected }) =>
    simulated(1, async ({ member, write, wait, committed, nowMs }) => {
      await write(5);
      const { consumer, read, work, events } = member();
      read(({ offset }) => offset === 1 && work(workMs));
      await wait(2000);
      const startMs = nowMs();
      await consumer.close();
      expect(nowMs() - startMs).toBeLessThan(Math.min(workMs, 8100));
      expect(await committed()).toEqual(expected);
      expect(events).toEqual(['assign 0', 'revoke 0']);
    }),
);

test.each(['loop', 'handler'])(
  'a %s that awaits close waits out the drain, is told why, and is not committed',
  (way) =>
    simulated(1, async ({ member, write, committed }) => {
      await write(3);
      const warnings = [];
      const ignore = () => {};
      const logger = {
        debug: ignore,
        info: ignore,
        warn: ({ event }) => warnings.push(event),
        error: ignore,
      };
      const { consumer, read } = member({ logger });
      const handle = ({ offset }) => offset === 1 && consumer.close();
      await (way === 'loop' ? read(handle) : consumer.run(handle));
      expect(warnings).toEqual(['drain-timeout']);
      expect(await committed()).toEqual([1]);
    }),
);

/** Counts what the member sends. Its first `mutedCount` connections swallow that. */
function tapWires({ process: { network } }) {
  const wires = { sentCount: 0, openedCount: 0, mutedCount: 0 };
  const connect = network.connect.bind(network);
  network.connect = async (...args) => {
    const socket = await connect(...args);
    const index = wires.openedCount++;
    const send = socket.send.bind(socket);
    socket.send = (parts, done) => {
      wires.sentCount++;
      if (index >= wires.mutedCount) send(parts, done);
    };
    return socket;
  };
  return wires;
}

test('a member whose connections go silent replaces them before its session ends', () =>
  simulated(1, async ({ member, write, wait, committed }) => {
    const quiet = member();
    const wires = tapWires(quiet);
    quiet.read();
    await wait(3000);
    wires.mutedCount = wires.openedCount;
    await write(1);
    await wait(60_000);
    expect(quiet.events).toEqual(['assign 0']);
    expect(await committed()).toEqual([1]);
  }));

test('an idle member sends little but a heartbeat and a check of the metadata each second', () =>
  simulated(1, async ({ member, wait }) => {
    const idle = member();
    const wires = tapWires(idle);
    idle.read();
    await wait(3000);
    wires.sentCount = 0;
    await wait(60_000);
    expect(wires.sentCount / 60).toBeLessThan(3);
  }));

test('close returns with every broker frozen, and with an onRevoke that never ends', () =>
  simulated(1, async ({ member, write, wait, cluster, nowMs }) => {
    await write(100);
    const { consumer, read, work } = member({ onRevoke: () => new Promise(() => {}) });
    const reading = read(() => work(100));
    await wait(2000);
    for (const { process } of cluster.brokers) process.pause();
    const startMs = nowMs();
    await Promise.all([consumer.close({ drainMs: 1000 }), reading]);
    expect(nowMs() - startMs).toBeLessThan(6100);
  }));
