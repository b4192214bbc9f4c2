import { ReportReplicasRequest } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { decideLiveness } from '../brokers/liveness.js';
import { StoredMetadata } from '../metadata/stored.fixture.js';
import { partitionWith, TOPIC_ID, topicWith } from './partition.fixture.js';
import { decideReports } from './reports.js';

const AT = { topicId: TOPIC_ID, partitionEpoch: 0 };
const adding = (brokerId, brokerEpoch = brokerId) => ({
  inSyncChanges: [{ ...AT, add: [{ brokerId, brokerEpoch }] }],
});
const removing = (...remove) => ({ inSyncChanges: [{ ...AT, remove }] });
const DAMAGE = { damage: [AT] };
const TWO = { inSync: [1, 2] };

test.each([
  { name: 'a leader adds', before: TWO, report: adding(3), after: { inSync: [1, 2, 3] } },
  { name: 'adding again makes sure', before: { unsure: [3] }, report: adding(3), after: { unsure: [] } },
  { name: 'an earlier run is not added', before: TWO, report: adding(3, 2), after: TWO },
  { name: 'a dead broker is not added', before: TWO, dead: [3], report: adding(3), after: TWO },
  { name: 'a stranger is not added', before: TWO, report: adding(4), after: TWO },
  {
    name: 'a leader removes all but itself',
    report: removing(1, 2, 3),
    after: { inSync: [1], eligible: [2, 3] },
  },
  { name: 'an old partition epoch is ignored', before: { partitionEpoch: 1 }, report: removing(2) },
  { name: 'a follower is ignored', from: 2, report: removing(3) },
  { name: 'an old run is ignored', epoch: 9, report: removing(3) },
  { name: 'a deleted topic is ignored', report: { damage: [{ topicId: 'gone' }] } },
  { name: 'a damaged leader hands over', report: DAMAGE, after: { leader: 2, inSync: [2, 3] } },
  {
    name: 'a damaged follower is not eligible',
    before: TWO,
    from: 2,
    report: DAMAGE,
    after: { inSync: [1], eligible: [] },
  },
  { name: 'late damage is ignored', before: { partitionEpoch: 1 }, report: DAMAGE },
  {
    name: 'damage with no live peer is ignored',
    before: { inSync: [1], eligible: [2] },
    dead: [2],
    report: DAMAGE,
  },
])('$name', async ({ before, report, after, from = 1, epoch = from, dead = [] }) => {
  const stored = await StoredMetadata.open();
  const { state, ends } = stored;
  for (const id of [1, 2, 3, 4]) stored.commit(stored.registration(id));
  stored.commit(
    decideLiveness(
      state,
      dead.map((id) => state.brokers.get(id)),
      'lost',
      ends,
    ),
  );
  stored.commit(topicWith(partitionWith(before)));
  const request = ReportReplicasRequest.create({ ...report, run: { brokerId: from, brokerEpoch: epoch } });
  const { change } = decideReports(state, [request, request], ends);
  if (!after) return expect(change).toBeUndefined();
  expect(change.partitions).toMatchObject([after]);
  expect(change.partitions[0].partitionEpoch).toBeGreaterThan(0);
});
