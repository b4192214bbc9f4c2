import { TailraceError } from '@tailrace/errors';
import { TransactionOutcome, TransactionState } from '@tailrace/rpc';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { abandon, complete, end, enlist, init } from './decisions.js';
import { commits, isEnding, TRANSACTION_RECORD_CODEC, TransactionTable } from './state.js';

const ID = 'payments';

/** Applies decisions to a table, and keeps their records as a log would. */
class Rig {
  table = new TransactionTable();
  log = [];
  #lastId = 0;
  world = { nowMs: 1, metadataVersion: 1, mintProducerId: () => ++this.#lastId };

  get transaction() {
    return this.table.get(ID);
  }

  write(records) {
    for (const record of records) this.table.apply(record);
    this.log.push(...records.map(TRANSACTION_RECORD_CODEC.encode));
  }

  decide(decision, ...request) {
    try {
      const { records, reply } = decision(this.transaction, ...request, this.world);
      this.write(records);
      return reply;
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      return { code: error.code };
    }
  }

  init(instance, current) {
    return this.decide(init, { transactionalId: ID, timeoutMs: 1000, instance, current });
  }

  enlist(producer, partition = 0) {
    return this.decide(enlist, producer, { partitions: [{ topicId: 't', partition }], groups: [] });
  }

  complete() {
    if (isEnding(this.transaction.head)) this.write(complete(this.transaction, this.world));
  }
}

test('a producer whose epochs run out gets a new id, and its last markers carry the old one', () => {
  const rig = new Rig();
  const producer = { ...rig.init('a').producer, epoch: 32_766 };
  rig.write([{ id: ID, part: 0, head: { ...rig.transaction.head, epoch: producer.epoch } }]);
  rig.enlist(producer);
  const reply = rig.decide(end, producer, { commit: true });
  expect(reply.next).toEqual({ transactionalId: ID, producerId: 2, epoch: 0 });
  expect(rig.transaction.head).toMatchObject({ markerProducerId: 1, markerEpoch: 32_767 });
  expect(rig.decide(end, producer, { commit: true })).toEqual(reply);
});

test('a Kafka producer can ask for a new epoch, and ask again, until another takes its id', () => {
  const rig = new Rig();
  const first = rig.init('').producer;
  const second = rig.init('', first);
  expect([second.producer.epoch, rig.init('', first)]).toEqual([1, second]);
  rig.init('');
  expect([rig.init('', first).code, rig.init('', second.producer).code]).toEqual([
    'PRODUCER_FENCED',
    'PRODUCER_FENCED',
  ]);
});

test('adding a partition writes as much to a large transaction as to a small one', () => {
  const rig = new Rig();
  const { producer } = rig.init('a');
  for (let partition = 200; partition < 2200; partition++) rig.enlist(producer, partition);
  expect(rig.log.at(-1).value.length).toBe(rig.log[3].value.length);
});

test('a replay that compaction overtakes keeps no partition of an earlier transaction', () => {
  const rig = new Rig();
  const { producer } = rig.init('a');
  for (const partition of [0, 1, 2]) rig.enlist(producer, partition);
  const readCount = rig.log.length;
  const { next } = rig.decide(end, producer, { commit: true });
  rig.complete();
  rig.enlist(next, 2);

  const isLatest = (record) => rig.log.findLast(({ key }) => key.equals(record.key)) === record;
  const successor = new Rig();
  const read = rig.log.filter((record, index) => index < readCount || isLatest(record));
  successor.write(read.map(TRANSACTION_RECORD_CODEC.decode));
  for (const partition of [0, 1, 2]) successor.enlist(next, partition);
  const enlistments = [...successor.transaction.participants.enlistments.values()];
  expect(enlistments.flatMap(({ partitions }) => partitions.map((at) => at.partition))).toEqual([2, 0, 1]);
});

test('whatever arrives late, an epoch has one outcome, and the compacted log gives the live state', () => {
  const step = fc.record({
    kind: fc.constantFrom('init', 'enlist', 'enlist', 'commit', 'abort', 'timeout', 'complete', 'complete'),
    age: fc.constantFrom(0, 0, 0, 1, 2),
    choice: fc.nat(3),
  });
  const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
    const rig = new Rig();
    const given = [rig.init('0').producer];
    const committedByEpoch = new Map();
    const note = (epoch, committed) => {
      expect(committedByEpoch.get(epoch) ?? committed).toBe(committed);
      committedByEpoch.set(epoch, committed);
    };
    for (const { kind, age, choice } of steps) {
      const producer = given.at(-1 - age) ?? given[0];
      if (kind === 'init') given.push(rig.init(String(choice)).producer ?? producer);
      else if (kind === 'complete') rig.complete();
      else if (kind === 'timeout')
        rig.write(abandon(rig.transaction, TransactionOutcome.TRANSACTION_OUTCOME_TIMED_OUT, rig.world));
      else if (kind === 'enlist') {
        if (!rig.enlist(producer, choice).code) expect(committedByEpoch.has(producer.epoch)).toBe(false);
      } else {
        const { outcome, next } = rig.decide(end, producer, { commit: kind === 'commit' });
        if (next) note(producer.epoch, outcome === TransactionOutcome.TRANSACTION_OUTCOME_COMMITTED);
        if (next) given.push(next);
      }
      const { head, participants } = rig.transaction;
      if (isEnding(head)) note(head.markerEpoch - 1, commits(head));
      expect(participants.count > 0).toBe(
        isEnding(head) || head.state === TransactionState.TRANSACTION_STATE_OPEN,
      );
    }

    const latest = new Map(rig.log.map((record) => [record.key.toString('hex'), record]));
    const replayed = new TransactionTable();
    for (const record of rig.log.filter((each) => latest.get(each.key.toString('hex')) === each))
      replayed.apply(TRANSACTION_RECORD_CODEC.decode(record));
    expect(replayed.get(ID)).toEqual(rig.transaction);
    expect(replayed.get(ID).participants.count).toBe(rig.transaction.participants.count);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
