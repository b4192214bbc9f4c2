import type { Sequence } from '../sequence.js';
import { commit, deleteGroups, groupOf, outsiderSteps } from './group-steps.js';
import { byTopic, createTopic, deleteTopic, placesOf } from './known-topics.js';

/** A group without members, as consumers that assign themselves partitions have. */
export async function offsets(s: Sequence): Promise<void> {
  const [kept, passing] = [await createTopic(s, 'kept', 2), await createTopic(s, 'passing', 1)];
  const group = await groupOf(s, [kept, passing]);

  function commitAsStranger() {
    const [mistake, committer] = s.mistake(1, {
      'a member of no group': { memberId: 'stranger#', generationIdOrMemberEpoch: 1 },
      'a generation and no member': { generationIdOrMemberEpoch: 1 },
      'a member and no generation': { memberId: 'stranger#' },
    });
    return commit(s, group, () => ({ ...committer }), mistake);
  }

  const steps = [
    ...outsiderSteps(s, group),
    () => commit(s, group),
    commitAsStranger,
    () => deleteGroups(s, group),
  ];
  await s.repeat(35, steps);
  const orphanId = s.name('orphan');
  const topics = byTopic(placesOf([passing]), () => ({ partitionIndex: 0, committedOffset: 1 }));
  await s.call('OffsetCommit', { groupId: orphanId, topics });
  await deleteTopic(s, passing);
  await s.call('DescribeGroups', { groups: [orphanId] }, { mistake: 'a group that has nothing left' });
  for (const side of s.sides) await side.ask('DeleteGroups', { groupsNames: [orphanId] }, 2);
  await s.repeat(8, steps);
  group.topics = [kept, await createTopic(s, 'passing', 1)];
  await s.repeat(8, steps);
}
