import { KafkaError } from '@tailrace/kafka-protocol';
import { type Claim, checkClaim, rebalancing } from '../../groups/classic/identity.js';
import { SYNCING } from '../../groups/classic/state.js';
import { liveMemberCount } from '../../groups/commit.js';
import { type NewOffset, storeOffsets } from '../../groups/offsets.js';
import type { Group } from '../../groups/state.js';
import type { Handler } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';
import { COMMIT_NAMES, checkGroupExists, checkMemberEpoch, claimOf, pollingMember, sift } from './commits.js';
import { atCoordinator } from './failures.js';

const FIRST_VERSION_WITH_MEMBER_EPOCHS = 9;

export const offsetCommit: Handler<'OffsetCommit'> = {
  versions: [2, 10],
  handle(request, context) {
    const { groupId, memberId } = request;
    const { accepted, respond } = sift(request, context);
    return atCoordinator(
      context,
      'join',
      groupId,
      (coordinator) => {
        const reply = coordinator.change(groupId, (group) => {
          checkCommitter(group, claimOf(request), accepted, context.version);
          return { records: storeOffsets(group, accepted), reply: respond(KafkaError.NONE) };
        });
        return coordinator.classic.attend(groupId, memberId, reply);
      },
      ({ errorCode }) => respond(errorCode),
      COMMIT_NAMES,
    );
  },
};

function checkCommitter(group: Group, claim: Claim, commits: readonly NewOffset[], version: number): void {
  if (claim.generationId < 0 && liveMemberCount(group) === 0) return;
  const hasEpochs = version >= FIRST_VERSION_WITH_MEMBER_EPOCHS;
  checkGroupExists(group, hasEpochs);
  if (!group.classic.isBlank) {
    checkClaim(group, claim);
    if (group.classic.phase === SYNCING) throw rebalancing();
    return;
  }

  const member = pollingMember(group, claim.memberId);
  if (!hasEpochs)
    throw new KafkaRefusal('UNSUPPORTED_VERSION', 'This member commits with version 9 or later.');
  checkMemberEpoch(member, claim.generationId, commits, 'STALE_MEMBER_EPOCH');
}
