import { consumerAssignment } from '@tailrace/kafka-protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compacted, contentsOf, replayed } from '../../groups/replay.fixture.js';
import { CoordinatorRig } from './coordinator.fixture.js';
import { ClassicMember, outcomeOf, PollingMember, protocols, settle } from './members.fixture.js';

/** Runs seeded histories of the named steps. After each, a replay must give the live state. */
function forAllHistories(World, steps) {
  const step = fc.tuple(fc.constantFrom(...steps.split(' ')), fc.nat(11));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (history) => {
    const world = new World();
    const { rig } = world;
    for (const [name, n] of history) {
      if (name === 'failOver') rig.failOver();
      else await world[name](n);
      await rig.wait(2);
      world.check();
    }
    for (const end of [0, rig.records.length >> 1, rig.records.length])
      expect(contentsOf(replayed(compacted(rig.records, end)))).toEqual(contentsOf(rig.table));
    await world.finish();
  });
  return fc.assert(property, { seed: 1, numRuns: 60 });
}

class ClassicWorld {
  rig = new CoordinatorRig();
  members = [0, 1, 2, 3].map((n) => this.#member(n));
  #busy = new Set();
  /** Member ids, by generation and partition. */
  #owners = new Map();
  #clashes = [];

  #member(n) {
    const terms = { protocols: protocols(n % 2 ? ['a', 'b'] : ['b', 'a']) };
    return new ClassicMember(this.rig, n < 2 ? terms : { ...terms, groupInstanceId: `i${n}` });
  }

  /** Does what a client would do next, without waiting for a reply that is held. */
  act(n) {
    const member = this.members[n % 4];
    if (this.#busy.has(member)) return;
    this.#busy.add(member);
    void this.#act(member, n).finally(() => this.#busy.delete(member));
  }

  async #act(member, n) {
    if (member.held && (await member.beat()) === 'NONE') return;
    member.held = undefined;
    const joined = await member.join({}, n < 4 ? 3 : 9);
    if (outcomeOf(joined) === 'UNKNOWN_MEMBER_ID') member.memberId = '';
    if (joined.errorCode) return;
    const { length } = joined.members;
    const synced = await member.sync(
      joined.members.map((each, index) => [
        each,
        [0, 1, 2, 3].filter((partition) => partition % length === index),
      ]),
    );
    if (synced.errorCode) return;
    member.held = consumerAssignment.decode(synced.assignment).assignedPartitions[0].partitions;
    for (const partition of member.held) {
      const [key, owner] = [`${member.epoch}/${partition}`, member.terms.groupInstanceId ?? member.memberId];
      if ((this.#owners.get(key) ?? owner) !== owner) this.#clashes.push(key);
      this.#owners.set(key, owner);
    }
  }

  restart(n) {
    this.members[n % 4] = this.#member(n % 4);
  }

  leave(n) {
    return this.members[n % 4].leave();
  }

  wait(n) {
    return this.rig.wait(n * 400);
  }

  async commit(n) {
    const member = this.members[n % 4];
    if (!member.held) return;
    const { generation, members } = this.rig.group.classic;
    const isCurrent = generation.id === member.epoch && members.has(member.memberId);
    expect((await member.commit(0, n)) === 'NONE').toBe(isCurrent);
  }

  check() {
    expect(this.#clashes).toEqual([]);
  }

  async finish() {
    for (let second = 0; second < 30; second++) {
      for (const n of [4, 5, 6, 7]) this.act(n);
      await this.rig.wait(1000);
    }
    expect(this.members.flatMap(({ held }) => held).sort()).toEqual([0, 1, 2, 3]);
  }
}

test('classic members never share a partition in one generation, and settle in the end', () =>
  forAllHistories(ClassicWorld, 'act act act act act wait wait commit commit restart leave failOver'));

class PollingWorld {
  rig = new CoordinatorRig();
  members = [0, 1, 2, 3].map(
    (n) => new PollingMember(this.rig, `m${n}`, n < 2 ? {} : { instanceId: `i${n}` }),
  );
  #partitionCount = 4;

  async step(n) {
    const member = this.members[n % 4];
    expect(outcomeOf(await (member.epoch > 0 ? member.step() : member.join()))).toBe('NONE');
  }

  /** A client whose reply is lost says everything again. */
  async loseReply(n) {
    const member = this.members[n % 4];
    if (member.epoch <= 0) return;
    member.owned = member.assigned;
    await member.send({ topicPartitions: member.owned });
    await this.step(n + 1);
    expect(outcomeOf(await member.beat({ rebalanceTimeoutMs: 20_000, topicPartitions: member.owned }))).toBe(
      'NONE',
    );
  }

  rejoin(n) {
    return this.members[n % 4].join();
  }

  leave(n) {
    const member = this.members[n % 4];
    Object.assign(member, { owned: [], assigned: [], epoch: member.terms.instanceId && n > 4 ? -2 : -1 });
    return member.send(member.terms);
  }

  grow() {
    this.rig.createTopic('orders', ++this.#partitionCount);
  }

  check() {
    const inUse = this.members.flatMap(({ owned, assigned }) => [
      ...new Set([...owned, ...assigned].flatMap(({ partitions }) => partitions)),
    ]);
    expect(new Set(inUse).size).toBe(inUse.length);
  }

  async finish() {
    for (const n of [0, 1, 2, 3]) await this.step(n);
    await settle(this.members);
    const counts = this.members.map(({ partitions }) => partitions.length);
    expect(counts.reduce((sum, count) => sum + count)).toBe(this.#partitionCount);
    expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
  }
}

test('members that poll never share a partition, and settle in the end', () =>
  forAllHistories(PollingWorld, 'step step step step loseReply loseReply rejoin leave grow failOver'));
