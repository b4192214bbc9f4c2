import { fromWireError } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import { NO_SERIAL } from '@tailrace/records';
import { GroupState } from '@tailrace/rpc';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Transactions } from '../transactions/transactions.js';
import { GROUP, GroupCluster, idOf } from './groups.fixture.js';

const TIMEOUT_MS = 30_000;
const LONG_SESSION = { sessionTimeoutMs: 4 * TIMEOUT_MS };
const offsetsOf = ({ grants }) =>
  Object.fromEntries(grants.map((each) => [each.partition, each.committed?.offset]));
const stateOf = async (cluster) => (await cluster.call('groupInspect')).summary.state;
const reset = (offset) => ({ partitions: [{ topicId: idOf('orders'), partition: 0, position: { offset } }] });

/** A producer that sends a request only when told to. */
class ScriptedProducer {
  static async start(cluster, transactionalId = 'worker') {
    const scripted = Object.assign(new ScriptedProducer(), { cluster });
    const reply = await scripted.#call('transactionInit', { transactionalId, timeoutMs: TIMEOUT_MS });
    return Object.assign(scripted, { producer: reply.producer });
  }

  async send(commit) {
    const request = { producer: this.producer, commit: { group: GROUP, ...commit } };
    const { partitions } = await this.cluster.send('transactionOffsets', request);
    return partitions.map(({ failure }) => (failure ? fromWireError(failure).code : 'ok'));
  }

  commit(request) {
    return this.cluster.run(this.send(request));
  }

  async end(commit) {
    this.producer = (await this.#call('transactionEnd', { producer: this.producer, commit })).next;
  }

  #call(name, request) {
    return this.cluster.call(name, request, this.cluster.transactionsState.leader);
  }
}

/** The member holds two partitions, with 1 committed on both. */
async function withMember({ size = 1, terms = {} } = {}) {
  const cluster = await GroupCluster.start({ size, topics: { orders: 2 }, hasTransactions: true });
  const a = await cluster.join('a', terms);
  await a.commit(1);
  return { cluster, a, first: a.grants.slice(0, 1), tx: await ScriptedProducer.start(cluster) };
}

test('offsets count once their transaction commits, and never if it aborts', async () => {
  const { cluster, a, tx } = await withMember();
  expect(await tx.commit(a.commitRequest(5))).toEqual(['ok', 'ok']);
  expect(await cluster.committed()).toEqual({ 'orders/0': 1, 'orders/1': 1 });
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 5 });
  await tx.commit(a.commitRequest(9));
  await tx.end(false);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 5 });
});

test('the old owner of a partition cannot commit there in its transaction', async () => {
  const { cluster, a, tx } = await withMember();
  const before = a.grants;
  await cluster.settle([a, await cluster.join('b')]);
  expect(await tx.commit(a.commitRequest(5, before))).toEqual(['ok', 'PARTITION_REVOKED']);
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 1 });
});

test('a producer that has been replaced commits nothing, and what it left pending is dropped', async () => {
  const { cluster, a, tx } = await withMember();
  await tx.commit(a.commitRequest(5));
  await ScriptedProducer.start(cluster);
  await expect(tx.commit(a.commitRequest(6))).rejects.toMatchObject({ code: 'PRODUCER_FENCED' });
  await a.beat({ leave: true });
  expect(offsetsOf(await cluster.join('b'))).toEqual({ 0: 1, 1: 1 });
});

test.each([
  { name: 'commit', commit: true, offset: 5, terms: {} },
  { name: 'abort', commit: false, offset: 1, terms: {} },
  { name: 'commit, though it is static', commit: true, offset: 5, terms: { instanceId: 'one' } },
])(
  'a member that joins again gets its other partitions at once, and a pending one on $name',
  async (given) => {
    const { cluster, a, first, tx } = await withMember(given);
    await tx.commit(a.commitRequest(5, first));
    await a.beat({ leave: true });
    expect(await tx.commit(a.commitRequest(6))).toEqual(['PARTITION_REVOKED', 'PARTITION_REVOKED']);
    const again = await cluster.join('again', given.terms);
    await cluster.keepAlive([again], 2000);
    expect(offsetsOf(again)).toEqual({ 1: 1 });
    expect(await stateOf(cluster)).toBe(GroupState.GROUP_STATE_REBALANCING);

    const held = again.send();
    await tx.end(given.commit);
    expect(await cluster.outcomeAfter(50, held)).toHaveProperty('assignment');
    expect(offsetsOf(again)).toEqual({ 0: given.offset, 1: 1 });
    expect(await stateOf(cluster)).toBe(GroupState.GROUP_STATE_STABLE);
  },
);

test('pending offsets do not disturb their owner, and a partition that it lets go of waits for them', async () => {
  const { cluster, a, first, tx } = await withMember();
  await tx.commit(a.commitRequest(5));
  expect(await a.beat()).toEqual({ memberEpoch: 1 });
  const b = await cluster.join('b');
  await cluster.settle([a, b]);
  expect([a.grants, b.grants]).toMatchObject([[{ partition: 0, epoch: first[0].epoch }], []]);
  await tx.end(true);
  await b.beat();
  expect(offsetsOf(b)).toEqual({ 1: 5 });
});

test('the timeout of a dead producer frees its partitions', async () => {
  const { cluster, a, tx } = await withMember();
  await tx.commit(a.commitRequest(5));
  await a.beat({ leave: true });
  const b = await cluster.join('b', LONG_SESSION);
  expect(b.grants).toEqual([]);
  await cluster.wait(2 * TIMEOUT_MS);
  await b.beat();
  expect(offsetsOf(b)).toEqual({ 0: 1, 1: 1 });
});

test('a delayed request moves no offset back, whether it is in the transaction or not', async () => {
  const { cluster, a, tx } = await withMember();
  const [ordinary, early, late] = [3, 4, 5].map((offset) => a.commitRequest(offset));
  for (const request of [late, early]) expect(await tx.commit(request)).toEqual(['ok', 'ok']);
  await cluster.call('groupCommit', ordinary);
  expect(await cluster.committed()).toEqual({ 'orders/0': 3, 'orders/1': 3 });
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 5 });
  await tx.commit(early);
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 5 });
});

test('an ordinary commit made after a pending one wins over it, even if the pending one is repeated', async () => {
  const { cluster, a, first, tx } = await withMember();
  const request = a.commitRequest(5);
  await tx.commit(request);
  await a.commit(2, first);
  await tx.commit(request);
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 2, 'orders/1': 5 });
});

test('a late or repeated marker changes nothing, and one without a serial drops what is pending', async () => {
  const { cluster, a, tx } = await withMember();
  const mark = (serial, commit) =>
    cluster.call('transactionMark', { markers: [{ ...tx.producer, group: GROUP, serial, commit }] });
  await tx.commit(a.commitRequest(5));
  const enlistment = { producer: tx.producer, groups: [GROUP], onlyChecks: true };
  const { serial } = await cluster.call('transactionEnlist', enlistment);
  await tx.end(true);
  await tx.commit(a.commitRequest(9));
  const end = await cluster.logEnd();
  for (const commit of [true, false]) expect(await mark(serial, commit)).toEqual({ markers: [{}] });
  expect(await cluster.logEnd()).toBe(end);
  await mark(NO_SERIAL, true);
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 5, 'orders/1': 5 });
});

test('a reset or a deletion of the group is not undone by a transaction from before it', async () => {
  const { cluster, a, tx } = await withMember();
  await tx.commit(a.commitRequest(5));
  await expect(tx.commit(reset(0))).rejects.toMatchObject({ code: 'GROUP_NOT_EMPTY' });
  await a.beat({ leave: true });
  await cluster.call('groupCommit', reset(0));
  await tx.end(true);
  expect(await cluster.committed()).toEqual({ 'orders/0': 0, 'orders/1': 5 });

  await tx.commit(reset(7));
  expect(await cluster.call('groupForget')).toEqual({ deleted: true });
  await tx.end(true);
  await expect(cluster.committed()).rejects.toMatchObject({ code: 'UNKNOWN_GROUP' });
});

test("a topic's pending offsets go with it", async () => {
  const { cluster, a, tx } = await withMember();
  await tx.commit(a.commitRequest(5));
  await a.beat({ leave: true });
  cluster.topics = {};
  await cluster.publish({ deletedTopicIds: [idOf('orders')] });
  await expect(cluster.committed()).rejects.toMatchObject({ code: 'UNKNOWN_GROUP' });
  await tx.end(true);
  await expect(cluster.committed()).rejects.toMatchObject({ code: 'UNKNOWN_GROUP' });
});

test("a group with only pending offsets keeps its epoch, so that the next member's commits are not taken for late", async () => {
  const cluster = await GroupCluster.start({ topics: { orders: 1 }, hasTransactions: true });
  const [a, tx] = [await cluster.join('a'), await ScriptedProducer.start(cluster)];
  await tx.commit(a.commitRequest(5, a.grants, 100));
  await a.beat({ leave: true });
  await tx.end(true);
  await (await cluster.join('b')).commit(6);
  expect(await cluster.committed()).toEqual({ 'orders/0': 6 });
});

test.each([
  { commit: true, offset: 5 },
  { commit: false, offset: 1 },
])(
  'a new coordinator keeps offsets pending, and takes their marker: commit is $commit',
  async ({ commit, offset }) => {
    const { cluster, a, first, tx } = await withMember({ size: 3 });
    await tx.commit(a.commitRequest(5, first));
    await a.beat({ leave: true });
    cluster.brokers[1].machine.powerCut();
    cluster.transactionsState = { ...cluster.transactionsState, inSync: [2, 3], partitionEpoch: 2 };
    await cluster.elect(2, { inSync: [2, 3] }, [2, 3]);
    const b = await cluster.join('b');
    expect(offsetsOf(b)).toEqual({ 1: 1 });
    await tx.end(commit);
    await b.beat();
    expect(offsetsOf(b)).toEqual({ 0: offset, 1: 1 });
  },
);

test('a coordinator writes nothing that it enlisted for in an earlier term, whose marker it may have missed', async () => {
  const { cluster, a, tx } = await withMember({ size: 3 });
  const { askToEnlist } = Transactions.prototype;
  const delay = deferred();
  const spy = vi.spyOn(Transactions.prototype, 'askToEnlist').mockImplementation(async function (request) {
    const answer = await askToEnlist.call(this, request);
    await delay.promise;
    return answer;
  });
  onTestFinished(() => spy.mockRestore());
  const reply = tx.send(a.commitRequest(5));
  expect(await cluster.outcomeAfter(300, reply)).toBe('waiting');
  await cluster.elect(2);
  await tx.end(false);
  await cluster.elect(1);
  delay.resolve();
  expect(await cluster.outcomeAfter(300, reply)).toBe('NOT_LEADER');
  await a.beat({ leave: true });
  expect(offsetsOf(await cluster.join('b'))).toEqual({ 0: 1, 1: 1 });
});
