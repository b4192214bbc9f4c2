import { KafkaError, type RequestOf } from '@tailrace/kafka-protocol';
import { checkClaim } from '../../groups/classic/identity.js';
import { liveMemberCount } from '../../groups/commit.js';
import type { NewOffset } from '../../groups/offsets.js';
import type { Group } from '../../groups/state.js';
import type { ErrorNames } from '../errors.js';
import type { Handler } from '../handler.js';
import { COMMIT_NAMES, checkGroupExists, checkMemberEpoch, claimOf, pollingMember, sift } from './commits.js';
import { atCoordinator } from './failures.js';

const FIRST_VERSION_THAT_WAITS_FOR_LOADING = 2;
const FIRST_VERSION_WITH_ABORTABLE = 4;
const FIRST_VERSION_THAT_ENLISTS = 5;
const FIRST_VERSION_WITH_EPOCH_ERRORS = 6;

type Request = RequestOf<'TxnOffsetCommit'>;

export const txnOffsetCommit: Handler<'TxnOffsetCommit'> = {
  versions: [0, 6],
  handle(request, context) {
    const { groupId: group, transactionalId, producerId, producerEpoch: epoch } = request;
    const { version, guard } = context;
    const { accepted, isAllRefused, respond } = sift(request, context);
    if (!guard.may('transact', transactionalId))
      return respond(KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    // Such a commit does not enlist the group.
    if (isAllRefused && guard.may('join', group)) return respond(KafkaError.NONE);
    const enlistment = {
      group,
      producer: { transactionalId, producerId, epoch },
      onlyChecks: version < FIRST_VERSION_THAT_ENLISTS,
    };
    return atCoordinator(
      context,
      'join',
      group,
      (coordinator) =>
        coordinator.changeInTransaction(enlistment, (state, _topics, store) => {
          checkCommitter(state, request, accepted, version);
          return { records: store(state, accepted), reply: respond(KafkaError.NONE) };
        }),
      ({ errorCode }) => respond(errorCode),
      errorNames(version),
    );
  },
};

function errorNames(version: number): ErrorNames {
  const wait =
    version >= FIRST_VERSION_THAT_WAITS_FOR_LOADING
      ? 'COORDINATOR_LOAD_IN_PROGRESS'
      : 'COORDINATOR_NOT_AVAILABLE';
  return {
    ...COMMIT_NAMES,
    UNAVAILABLE: wait,
    // Older clients do not all try again after CONCURRENT_TRANSACTIONS here.
    TRANSACTION_ENDING: version >= FIRST_VERSION_THAT_ENLISTS ? 'CONCURRENT_TRANSACTIONS' : wait,
    INVALID_TRANSACTION_STATE:
      version >= FIRST_VERSION_WITH_ABORTABLE ? 'TRANSACTION_ABORTABLE' : 'INVALID_TXN_STATE',
  };
}

/** Unlike an ordinary commit, this one is taken while a classic group waits for its assignments. */
function checkCommitter(
  group: Group,
  request: Request,
  commits: readonly NewOffset[],
  version: number,
): void {
  const claim = claimOf(request);
  const isAnonymous = !claim.memberId && request.groupInstanceId === null;
  if (claim.generationId < 0 && (isAnonymous ? !hasOwnMember(group) : liveMemberCount(group) === 0)) return;
  const hasEpochErrors = version >= FIRST_VERSION_WITH_EPOCH_ERRORS;
  checkGroupExists(group, hasEpochErrors);
  if (!group.classic.isBlank) checkClaim(group, claim);
  else {
    const refusal = hasEpochErrors ? 'STALE_MEMBER_EPOCH' : 'ILLEGAL_GENERATION';
    checkMemberEpoch(pollingMember(group, claim.memberId), claim.generationId, commits, refusal);
  }
}

/** Older producers cannot name their consumer, so Kafka lets them commit for anyone. Our own consumers are spared that. */
function hasOwnMember({ membership }: Group): boolean {
  return membership.members().some(({ terms, away }) => !terms.kafka && !away);
}
