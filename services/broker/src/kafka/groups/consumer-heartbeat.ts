import type { RequestOf, ResponseInput } from '@tailrace/kafka-protocol';
import { randomId } from '@tailrace/platform';
import { quote } from '@tailrace/rpc';
import type { GroupView } from '../../groups/descriptions.js';
import { checkName } from '../../groups/limits.js';
import { hasReached } from '../../groups/reconcile.js';
import { keptOf } from '../../groups/state.js';
import type { Handler } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';
import { type Beat, hear, JOIN_EPOCH, STATIC_LEAVE_EPOCH } from './consumer-membership.js';
import { atCoordinator, groupFailure } from './failures.js';
import { byTopic } from './topics.js';

/** Kafka's name for what ours does: even, and sticky. */
export const ASSIGNOR = 'uniform';
/** A member hears of a change only when it asks, so these bound how long a hand-over takes. */
const SETTLED_INTERVAL_MS = 500;
const MOVING_INTERVAL_MS = 100;

type Response = ResponseInput<'ConsumerGroupHeartbeat'>;

const REFUSED = { memberEpoch: 0, heartbeatIntervalMs: 0 };

export const consumerGroupHeartbeat: Handler<'ConsumerGroupHeartbeat'> = {
  versions: [0, 1],
  handle(request, context) {
    const { core, guard, version, clientId, remote } = context;
    const needsId = version === 0 && request.memberEpoch === JOIN_EPOCH && !request.memberId;
    const beat = {
      ...request,
      clientId,
      user: guard.user,
      memberId: needsId ? randomId(core.random) : request.memberId,
    };
    try {
      check(beat);
    } catch (error) {
      return { ...REFUSED, ...groupFailure(error) };
    }
    return atCoordinator<Response>(
      context,
      'join',
      beat.groupId,
      (coordinator) =>
        coordinator.poll({
          group: beat.groupId,
          memberId: beat.memberId,
          address: remote,
          hear(group, topics) {
            for (const topic of beat.subscribedTopicNames ?? []) guard.require('describeTopic', topic);
            return hear(group, topics, beat);
          },
          reply: (view) => reply(view, beat),
        }),
      (failure) => ({ ...REFUSED, ...failure }),
      // What Kafka answers when a classic group may not be converted.
      { GROUP_NOT_EMPTY: 'GROUP_ID_NOT_FOUND' },
    );
  },
};

function check(request: RequestOf<'ConsumerGroupHeartbeat'>): void {
  const { groupId, memberId, memberEpoch, instanceId, serverAssignor } = request;
  const invalid = (message: string) => new KafkaRefusal('INVALID_REQUEST', message);
  checkName("a group's name", groupId);
  checkName('a member id', memberId);
  if (instanceId === '' || request.rackId === '')
    throw invalid('An instance id or rack id is null or not empty.');
  if (memberEpoch < STATIC_LEAVE_EPOCH) throw invalid(`${memberEpoch} is not a member epoch.`);
  if (memberEpoch === STATIC_LEAVE_EPOCH && instanceId === null)
    throw invalid('Only a member with an instance id leaves with epoch -2.');
  if (memberEpoch === JOIN_EPOCH) {
    if (request.rebalanceTimeoutMs < 0) throw invalid('A member joins with a rebalance timeout.');
    if (request.topicPartitions?.length !== 0)
      throw invalid('A member joins with an empty list of partitions.');
    if (request.subscribedTopicNames === null && request.subscribedTopicRegex === null)
      throw invalid('A member joins with topic names or a regular expression.');
  }
  if (serverAssignor !== null && serverAssignor !== ASSIGNOR) {
    throw new KafkaRefusal(
      'UNSUPPORTED_ASSIGNOR',
      `There is no assignor named ${quote(serverAssignor)}. Set group.remote.assignor to ${ASSIGNOR}, or use the ` +
        'classic protocol, whose clients bring their own.',
    );
  }
}

function reply({ group, target }: GroupView, beat: Beat): Response {
  const { memberId, memberEpoch } = beat;
  const member = group.membership.member(memberId);
  if (!member || member.away) return { memberId, memberEpoch, heartbeatIntervalMs: 0 };
  // A client says everything again when it may have missed something.
  const isFull = beat.rebalanceTimeoutMs >= 0 && beat.topicPartitions !== null;
  const assignment =
    isFull || member.epoch !== memberEpoch ? { topicPartitions: byTopic(keptOf(member.spells)) } : null;
  const heartbeatIntervalMs = target && hasReached(target, member) ? SETTLED_INTERVAL_MS : MOVING_INTERVAL_MS;
  return { memberId, memberEpoch: member.epoch, heartbeatIntervalMs, assignment };
}
