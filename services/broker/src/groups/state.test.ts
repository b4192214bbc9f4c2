import { TailraceError } from '@tailrace/errors';
import { ClusterView, GroupCommitRequest, GroupHeartbeatRequest, MetadataUpdate } from '@tailrace/rpc';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit, forget } from './commit.js';
import { heartbeat, removeMember } from './membership.js';
import { followTopics, reconcile, targetOf } from './reconcile.js';
import { GROUP_RECORD_CODEC, put } from './records.js';
import { compacted, contentsOf, nameOf, replayed } from './replay.fixture.js';
import { GroupTable } from './state.js';
import { TopicCatalog } from './topic-catalog.js';
import { endTransaction, pendingStore } from './transactions.js';

const NAMES = ['a', 'b', 'c'];

/** The handlers with no shard around them, and members that know only what they have been told. */
class World {
  table = new GroupTable();
  log = [];
  cluster = new ClusterView();
  topics = new TopicCatalog(this.cluster);
  /** By member id. */
  clients = new Map();
  /** Any of these may arrive again. */
  sent = [];
  /** Of each producer's open transaction. */
  serials = [0, 0];
  #admitted = new Set();
  #lastId = 0;

  get group() {
    return this.table.group('g');
  }

  write(decide) {
    let records = [];
    try {
      records = decide();
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
    }
    for (const record of records) {
      this.log.push(GROUP_RECORD_CODEC.encode(record));
      this.table.apply(record);
      if (record.kind === 'terms' && record.value) this.#admit(record.id);
    }
  }

  #admit(id) {
    expect(this.#admitted.has(id), 'a member joins once').toBe(false);
    this.#admitted.add(id);
    this.clients.set(id, { epoch: 0, reading: [], sequence: 0 });
  }

  send(decide) {
    this.sent.push(decide);
    this.write(decide);
  }

  beat(memberId, fields) {
    const request = GroupHeartbeatRequest.fromPartial({ group: 'g', memberId, ...fields });
    this.send(() => heartbeat(this.table, this.topics, request));
  }

  update(update) {
    this.cluster.apply(MetadataUpdate.fromPartial(update));
    this.topics.refresh(update.deletedTopicIds ?? []);
  }

  pick(n) {
    return [...this.clients][n % this.clients.size] ?? [];
  }

  join(n) {
    const id = `m${++this.#lastId}`;
    const topics = NAMES.filter((_, bit) => (n >> bit) & 1);
    const terms = { topics, patterns: topics.length ? [] : ['[ab]'], instanceId: n > 40 ? `i${n % 2}` : '' };
    this.beat(id, { terms: { ...terms, sessionTimeoutMs: 1000, releaseTimeoutMs: 1000 } });
  }

  /** The member receives its assignment, and lets go of the rest. */
  learn(n) {
    const [id, client] = this.pick(n);
    if (!client) return;
    const { epoch, spells } = this.group.membership.member(id);
    if (epoch === 0) return;
    Object.assign(client, { epoch, reading: spells.filter(({ revokedEpoch }) => revokedEpoch === 0) });
    this.beat(id, { knownEpoch: epoch, releasedEpoch: epoch });
  }

  leave(n) {
    const [id, client] = this.pick(n);
    if (!this.clients.delete(id)) return;
    this.beat(id, { knownEpoch: client.epoch, leave: true, blockages: client.reading.slice(0, n % 2) });
  }

  expire(n) {
    const members = this.group.membership.members();
    const member = members[n % members.length];
    if (!member) return;
    this.clients.delete(member.id);
    this.write(() => removeMember(this.group, member.id));
  }

  commit(n, store) {
    const [memberId, client] = this.pick(n);
    if (!client) return;
    // Offsets rise with time, so a late commit that took effect would lower one.
    const position = { offset: this.sent.length };
    const partitions = client.reading.map((spell) => ({ ...spell, grantEpoch: spell.epoch, position }));
    const request = GroupCommitRequest.fromPartial({ memberId, sequence: ++client.sequence, partitions });
    this.send(() => commit(this.group, this.topics, request, store).records);
  }

  pend(n) {
    const producerId = n >> 5;
    const serial = this.serials[producerId];
    const store = pendingStore(producerId, serial);
    // The enlistment of a repeat fails once its transaction has ended.
    this.commit(n, (group, commits) => (serial === this.serials[producerId] ? store(group, commits) : []));
  }

  end(n) {
    const producerId = n >> 5;
    const marker = { producerId, serial: this.serials[producerId]++, commit: n % 3 > 0 };
    this.send(() => endTransaction(this.group, marker));
  }

  repeat(n) {
    if (this.sent.length > 0) this.write(this.sent[n % this.sent.length]);
  }

  grow(n) {
    const name = NAMES[n % NAMES.length];
    const { id = `t${++this.#lastId}`, partitionCount = 0 } = this.cluster.topicNamed(name)?.topic ?? {};
    this.update({ topics: [{ id, name, partitionCount: partitionCount + 2 }] });
  }

  drop(n) {
    const view = this.cluster.topicNamed(NAMES[n % 9]);
    if (view) this.update({ deletedTopicIds: [view.topic.id] });
  }

  forget() {
    this.write(() => forget(this.group).records);
  }

  settle() {
    this.write(() => followTopics(this.group, this.topics));
    const { epoch } = this.group.membership;
    this.write(() => reconcile(this.group, targetOf(this.group, this.topics)));
    const granted = this.group.membership
      .members()
      .flatMap(({ spells }) => spells.filter((each) => each.epoch > epoch));
    expect(
      granted.filter((at) => this.group.pending.has(at)),
      'no grant is of a pending partition',
    ).toEqual([]);
  }

  offsets() {
    const { offsets } = this.group;
    return new Map([...offsets.keys()].map((at) => [nameOf(at), offsets.get(at)]));
  }
}

const STEPS =
  'join join learn learn learn leave expire commit commit pend pend end repeat repeat grow drop forget settle settle settle';
const histories = fc.array(fc.tuple(fc.constantFrom(...STEPS.split(' ')), fc.nat(63)), {
  maxLength: 120,
  size: 'max',
});

function forAllHistories(check, afterEach = () => {}) {
  const property = fc.property(histories, (steps) => {
    const world = new World();
    for (const n of [0, 1]) world.grow(n);
    for (const [step, n] of steps) {
      const before = world.offsets();
      world[step](n);
      afterEach(world, before);
    }
    check(world);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
}

test('replaying the log, however far it is compacted, gives the live state', () => {
  forAllHistories(({ table, log }) => {
    for (const end of [0, log.length >> 1, log.length])
      expect(contentsOf(replayed(compacted(log, end)))).toEqual(contentsOf(table));
  });
});

test('no two members read one partition, no offset goes back, and in the end every partition is read', () => {
  const readBy = (world) => [...world.clients.values()].flatMap(({ reading }) => reading.map(nameOf));
  const checkStep = (world, before) => {
    const held = world.group.membership.members().flatMap(({ spells }) => spells.map(nameOf));
    for (const names of [readBy(world), held]) expect(new Set(names).size).toBe(names.length);
    const offsetOf = (stored) => stored?.position?.offset ?? -1;
    expect([...world.offsets()].filter(([name, now]) => offsetOf(now) < offsetOf(before.get(name)))).toEqual(
      [],
    );
  };
  forAllHistories((world) => {
    for (const n of [1, 33]) world.end(n);
    for (const { id, away } of world.group.membership.members())
      if (away) world.write(() => removeMember(world.group, id));
    for (let round = 0; round < 2; round++) {
      world.settle();
      for (let n = 0; n < world.clients.size; n++) world.learn(n);
    }
    const topics = new Set(
      world.group.membership.members().flatMap(({ terms }) => world.topics.resolve(terms)),
    );
    expect(readBy(world)).toHaveLength([...topics].reduce((sum, topic) => sum + topic.partitionCount, 0));
  }, checkStep);
});

test('a group that has been forgotten leaves only departures in the compacted log', () => {
  forAllHistories((world) => {
    while (world.clients.size > 0) world.leave(0);
    world.forget();
    const left = compacted(world.log, world.log.length).map(GROUP_RECORD_CODEC.decode);
    expect(left.filter(({ kind }) => kind !== 'departure')).toEqual([]);
  });
});

test('the stored form of a record stays as it is', () => {
  const offset = { position: { offset: 5 }, grantEpoch: 2, sequence: 3 };
  const { key, value } = GROUP_RECORD_CODEC.encode(
    put('offset', { group: 'g', id: 't', partition: 1 }, offset),
  );
  expect([key.toString('hex'), value.toString('hex')]).toEqual([
    '08011201671a01742001',
    '010a02080510021803',
  ]);
});
