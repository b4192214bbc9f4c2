import { candidatesOf, ReportReplicasRequest } from '@tailrace/rpc';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideLiveness } from '../brokers/liveness.js';
import { StoredMetadata } from '../metadata/stored.fixture.js';
import { partitionWith, topicWith } from './partition.fixture.js';
import { decideReports } from './reports.js';

const IDS = [1, 2, 3];

/** One partition, and how many of its committed records each replica really holds. */
class World {
  committed = 0;
  held = { 1: 0, 2: 0, 3: 0 };
  stored;
  #wipeCount = 0;

  constructor(stored) {
    this.stored = stored;
  }

  get partition() {
    return this.stored.state.partitions()[0];
  }

  broker(id) {
    return this.stored.state.brokers.get(id);
  }

  write() {
    const { leader, inSync, minInSync } = this.partition;
    if (leader < 0 || inSync.length < minInSync) return;
    this.committed++;
    for (const id of inSync) this.held[id] = this.committed;
  }

  catchUp(id) {
    if (this.partition.leader < 0) return;
    this.held[id] = this.committed;
    const add = [{ brokerId: id, brokerEpoch: this.broker(id).epoch }];
    return this.#report(this.partition.leader, { inSyncChanges: [{ ...this.partition, add }] });
  }

  lag(id) {
    if (this.partition.leader < 0) return;
    return this.#report(this.partition.leader, { inSyncChanges: [{ ...this.partition, remove: [id] }] });
  }

  tellEnd = (id) => this.#report(id, { ends: [{ ...this.partition, endOffset: this.held[id] }] });
  die = (id) => this.#liveness(id, 'lost');
  revive = (id) => this.#liveness(id, 'live');
  stop = (id) => this.#liveness(id, 'stopped');
  restart = (id, fields) =>
    this.stored.registration(id, { directoryId: this.broker(id).directoryId, ...fields });

  /** What was torn had been committed, on at most one candidate at a time: more than that nothing can survive. */
  tear(id) {
    const isAlone = candidatesOf(this.partition).every(
      (other) => other === id || this.held[other] === this.committed,
    );
    if (isAlone && candidatesOf(this.partition).length > 1 && this.partition.minInSync > 1) {
      this.held[id] = Math.min(this.held[id], Math.max(0, this.committed - 1));
    }
    return this.restart(id, { tornShards: [0] });
  }

  wipe(id) {
    const replace = () => this.restart(id, { directoryId: String(++this.#wipeCount).padStart(32, 'f') });
    if (String(candidatesOf(this.partition)) === String(id))
      return void expect(replace).toThrow('only complete copy');
    this.held[id] = 0;
    return replace();
  }

  #liveness(id, liveness) {
    return decideLiveness(this.stored.state, [this.broker(id)], liveness, this.stored.ends);
  }

  #report(brokerId, fields) {
    const run = { brokerId, brokerEpoch: this.broker(brokerId).epoch };
    return decideReports(
      this.stored.state,
      [ReportReplicasRequest.create({ ...fields, run })],
      this.stored.ends,
    );
  }
}

test.each(['tear', 'wipe'])(
  'every leader holds every committed record, through failures and a %s',
  async (loss) => {
    const steps = fc.record({
      action: fc.constantFrom(
        'write',
        'write',
        'catchUp',
        'catchUp',
        'lag',
        'tellEnd',
        'die',
        'revive',
        'stop',
        'restart',
        loss,
      ),
      id: fc.constantFrom(...IDS),
      // A broker repeats a registration until it is answered, so the part that matters is stored before it serves.
      storedOperations: fc.option(fc.integer({ min: 1, max: 3 }), { freq: 2 }),
    });
    const check = async (minInSync, history) => {
      const stored = await StoredMetadata.open();
      for (const id of IDS) stored.commit(stored.registration(id));
      stored.commit(topicWith(partitionWith({ minInSync })));
      const world = new World(stored);
      for (const { action, id, storedOperations } of history) {
        const before = world.partition;
        const decision = world[action](id) ?? {};
        if (storedOperations === null) stored.commit(decision);
        else await stored.crashDuring(decision, storedOperations);

        const { partition } = world;
        const sure = candidatesOf(partition).filter((each) => !partition.unsure.includes(each));
        expect(sure.filter((each) => world.held[each] < world.committed)).toEqual([]);
        expect(candidatesOf(partition).length).toBeGreaterThan(0);
        expect([-1, ...sure]).toContain(partition.leader);
        if (partition.leader !== before.leader)
          expect(partition.leaderEpoch).toBeGreaterThan(before.leaderEpoch);
      }

      for (const id of IDS) stored.commit(world.restart(id));
      for (const id of IDS) stored.commit(world.tellEnd(id));
      expect(world.held[world.partition.leader]).toBe(world.committed);
    };
    const histories = fc.array(steps, { maxLength: 40, size: 'max' });
    await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 3 }), histories, check), {
      seed: 1,
      numRuns: 300,
    });
  },
);
