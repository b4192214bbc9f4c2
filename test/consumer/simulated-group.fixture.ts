import { Consumer } from '@tailrace/consumer';
import { sleep } from '@tailrace/platform';
import { Producer } from '@tailrace/producer';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import { Cluster } from '../simulation/src/cluster/cluster.js';
import { createTopic } from '../simulation/src/cluster/operator.js';
import { World } from '../simulation/src/world.js';
import { numbered, range } from './topics.fixture.js';

/** Plays a story on three real brokers in simulated time, with the topic `log` and the group `g`. */
export function simulated(partitions, story) {
  const world = new World(1, {});
  Object.assign(world.plan, { brokers: 3, replicas: 3, controllers: 1, shards: 1, flakiness: 0 });
  const { simulation, clock } = world;

  async function play() {
    const cluster = new Cluster(world);
    const brokers = cluster.brokerAddresses;
    await createTopic(cluster, 'log', partitions, {});
    const platform = simulation.machine('observer').start();
    const producer = new Producer({ brokers, platform });
    const observer = new Consumer({ brokers, platform, topics: ['log'], group: 'g' });
    let writtenCount = 0;
    let memberCount = 0;

    await story({
      cluster,
      /** The options of a client on the observer's machine. */
      client: { brokers, platform },
      nowMs: () => clock.monotonic(),
      wait: (delayMs) => world.sleep(delayMs),
      committed: async () => (await observer.committed()).map(({ offset }) => offset),
      /** Adds `count` records to each partition. */
      async write(count) {
        writtenCount += count;
        const [from, to] = [writtenCount - count, writtenCount];
        await producer.sendMany(
          'log',
          range(0, partitions).flatMap((partition) => numbered(from, to, { partition })),
        );
      },
      async coordinator() {
        const described = await cluster.admin.describeTopic({ name: GROUPS_TOPIC });
        return cluster.broker(
          described.partitions[coordinatingPartition('g', described.partitions.length)].leader,
        );
      },
      /** A consumer on a machine of its own, which notes its callbacks and what `read` hands out. */
      member(options = {}) {
        const machine = simulation.machine(`member-${++memberCount}`);
        const process = machine.start();
        const events = [];
        const seen = [];
        const note = (type, given) =>
          events.push([type, ...given.map(({ partition }) => partition)].join(' '));
        const consumer = new Consumer({
          brokers,
          platform: process,
          topics: ['log'],
          group: 'g',
          onAssign: (given) => note('assign', given),
          onRevoke: (given, { lost }) => note(lost ? 'lost' : 'revoke', given),
          ...options,
        });
        async function read(handle = () => {}) {
          for await (const record of consumer) {
            seen.push({ partition: record.partition, offset: record.offset, atMs: clock.monotonic() });
            await handle(record);
          }
        }
        return { consumer, machine, process, events, seen, read, work: (ms) => sleep(process.clock, ms) };
      },
    });
  }
  return simulation.run(Promise.race([world.failure, play()]));
}
