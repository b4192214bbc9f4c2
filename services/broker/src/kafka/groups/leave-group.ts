import type { RequestOf, ResponseInput } from '@tailrace/kafka-protocol';
import { fencedInstance, type Identity, identify } from '../../groups/classic/identity.js';
import { removeMembers } from '../../groups/classic/rebalance.js';
import { checkCount } from '../../groups/limits.js';
import { holderOfInstance, removeMember, unknownMember } from '../../groups/membership.js';
import type { Group } from '../../groups/state.js';
import type { Handler } from '../handler.js';
import { atCoordinator, groupFailure } from './failures.js';

const FIRST_BATCHED_VERSION = 3;

type Leaver = Pick<RequestOf<'LeaveGroup'>['members'][number], 'memberId' | 'groupInstanceId'>;

/** Classic members leave by it, and operators remove members of either of Kafka's protocols. */
export const leaveGroup: Handler<'LeaveGroup'> = {
  versions: [0, 5],
  handle({ groupId, memberId, members }, context) {
    const isBatched = context.version >= FIRST_BATCHED_VERSION;
    const leavers = isBatched ? members : [{ memberId, groupInstanceId: null }];
    return atCoordinator<ResponseInput<'LeaveGroup'>>(
      context,
      'join',
      groupId,
      async (coordinator) => {
        const results = await coordinator.change(groupId, (group) => leave(group, leavers));
        return isBatched ? { members: results } : { errorCode: results[0]?.errorCode ?? 0 };
      },
      ({ errorCode }) => ({ errorCode }),
    );
  },
};

function leave(group: Group, leavers: readonly Leaver[]) {
  checkCount(group.name, 'members', leavers.length);
  const isClassic = group.classic.members.size > 0;
  const ids = new Set<string>();
  const reply = leavers.map(({ memberId, groupInstanceId }) => {
    try {
      const id = (isClassic ? classicId : consumerId)(group, { memberId, instanceId: groupInstanceId ?? '' });
      if (ids.has(id)) throw unknownMember(group.name, id);
      ids.add(id);
      return { memberId, groupInstanceId, errorCode: 0 };
    } catch (error) {
      return { memberId, groupInstanceId, errorCode: groupFailure(error).errorCode };
    }
  });
  return {
    records: isClassic ? removeMembers(group, ids) : [...ids].flatMap((id) => removeMember(group, id)),
    reply,
  };
}

function classicId(group: Group, { memberId, instanceId }: Identity): string {
  return identify(group, { memberId: memberId || (group.classic.holderOf(instanceId)?.id ?? ''), instanceId })
    .id;
}

function consumerId(group: Group, { memberId, instanceId }: Identity): string {
  const member = instanceId ? holderOfInstance(group, instanceId) : group.membership.member(memberId);
  // Our own members rely on their partitions until their sessions end.
  if (!member || !(member.terms.kafka || member.away)) throw unknownMember(group.name, memberId);
  if (memberId && memberId !== member.id) throw fencedInstance(instanceId);
  return member.id;
}
