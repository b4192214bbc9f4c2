import { expect, test } from 'vitest';
import { nextHighWatermark, nextProposal } from './in-sync.js';

const at = (offset) => (offset === undefined ? undefined : { offset, position: offset * 100 });

/** Broker 1 leads at a high watermark of 10. `synced` is for brokers 1, 2 and 3. */
function standing({
  synced,
  inSync = [1, 2, 3],
  unsure = [],
  joining,
  lagging,
  adding,
  epochStartOffset = 0,
}) {
  return {
    state: { topicId: 't', partition: 0, partitionEpoch: 4, minInSync: 2, inSync, unsure },
    proposal: adding && { add: [{ brokerId: adding }], remove: [] },
    followers: [2, 3].map((brokerId) => ({
      brokerId,
      brokerEpoch: brokerId * 10,
      synced: at(synced[brokerId - 1]),
      isJoining: brokerId === joining,
      isLagging: brokerId === lagging,
    })),
    ownSynced: at(synced[0]),
    highWatermark: at(10),
    epochStartOffset,
  };
}

test.each([
  { name: 'stops at the slowest follower', synced: [20, 15, 18], expected: 15 },
  { name: "stops at the leader's own sync", synced: [12, 15, 18], expected: 12 },
  { name: 'waits for a follower that has not answered', synced: [20, undefined, 18], expected: 10 },
  { name: 'never goes back', synced: [20, 5, 18], expected: 10 },
  { name: 'ignores a follower that is out of sync', synced: [20, 18, 11], inSync: [1, 2], expected: 18 },
  {
    name: 'waits for one whose addition is in flight',
    synced: [20, 18, 11],
    inSync: [1, 2],
    adding: 3,
    expected: 11,
  },
  { name: 'waits for one that is joining', synced: [20, 18, 11], inSync: [1, 2], joining: 3, expected: 11 },
  { name: 'waits for one whose removal is in flight', synced: [20, 18, 11], lagging: 3, expected: 11 },
  { name: 'holds below the minimum in-sync set', synced: [20, 20, 20], inSync: [1], adding: 2, expected: 10 },
])('the high watermark $name', ({ expected, ...setting }) => {
  expect(nextHighWatermark(standing(setting)).offset).toBe(expected);
});

const addThree = { add: [{ brokerId: 3, brokerEpoch: 30 }], remove: [] };

test.each([
  { name: 'nothing while all keep up', synced: [20, 15, 18] },
  { name: 'to remove one that lags', synced: [20, 15, 3], lagging: 3, expected: { add: [], remove: [3] } },
  { name: 'to add one at the high watermark', synced: [20, 15, 10], inSync: [1, 2], expected: addThree },
  { name: 'to vouch for an unsure one', synced: [20, 15, 10], unsure: [3], expected: addThree },
  { name: 'nothing for one below the high watermark', synced: [20, 15, 9], inSync: [1, 2] },
  {
    name: "nothing for one below the epoch's start",
    synced: [20, 15, 12],
    inSync: [1, 2],
    epochStartOffset: 13,
  },
  { name: 'nothing for one that is not live', synced: [20, 15, 10], inSync: [1, 2], down: 3 },
])('a leader asks $name', ({ expected, down, ...setting }) => {
  const proposal = nextProposal(standing(setting), (brokerId) => brokerId !== down);
  expect(proposal).toEqual(expected && { topicId: 't', partition: 0, partitionEpoch: 4, ...expected });
});
