import { AlterTopicRequest } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { loadState, operationsOf } from '../metadata/stored-records.js';
import { withLeader } from '../partitions/transitions.js';
import { Layout } from '../placement/layout.fixture.js';
import { decideAlteration, decideRecordDeletion } from './topic-decisions.js';

test('any stored prefix of an alteration loads as the old topic or the new one', async () => {
  const layout = new Layout(3);
  const partitions = layout.create('t', 2, 3);
  const { cluster, brokers } = layout.state;
  const topics = [{ topic: layout.state.topicNamed('t').topic, requestId: '' }];
  const before = operationsOf(cluster, { brokers: [...brokers.values()], topics, partitions });
  const request = { name: 't', partitions: 4, setConfig: { 'min.insync.replicas': '3' } };
  const operations = operationsOf(
    cluster,
    decideAlteration(layout.state, AlterTopicRequest.create(request)).change,
  );

  const outcomes = new Set();
  for (let length = 0; length <= operations.length; length++) {
    const entries = new Map(
      [...before, ...operations.slice(0, length)].map(({ key, value }) => [key, value]),
    );
    layout.state = (await loadState(entries, 'next', async () => {})).state;
    layout.plan();
    outcomes.add(
      layout
        .partitions('t')
        .map(({ minInSync }) => minInSync)
        .join(''),
    );
  }
  expect([...outcomes]).toEqual(['22', '3333']);
});

test('the deletion point never falls, and is not set on the word of an earlier leader', () => {
  const layout = new Layout(2);
  const [checked] = layout.create('t', 1, 2);
  const remove = (offset) => layout.decide((state) => decideRecordDeletion(state, checked, offset));
  expect([remove(5), remove(3), layout.partitions()[0].deletedBelow]).toEqual([5, 5, 5]);
  layout.apply({ partitions: [withLeader(layout.partitions()[0], 2)] });
  expect(() => remove(9)).toThrow(expect.objectContaining({ retriable: true }));
});
