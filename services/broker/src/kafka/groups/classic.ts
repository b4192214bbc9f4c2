import { KafkaError, type ResponseInput } from '@tailrace/kafka-protocol';
import type { Group } from '../../groups/state.js';
import type { Handler, RequestContext } from '../handler.js';
import { assignedTopics } from './clients.js';
import { atCoordinator } from './failures.js';

const FIRST_VERSION_TO_TAKE_AN_OFFER = 4;
const FIRST_VERSION_TO_SKIP_ASSIGNMENT = 9;
const NO_BYTES = Buffer.alloc(0);
/** The client will not get past these, and the response has no room to say why. */
const LASTING_REFUSALS = new Set<number>([
  KafkaError.INCONSISTENT_GROUP_PROTOCOL,
  KafkaError.INVALID_SESSION_TIMEOUT,
  KafkaError.INVALID_REQUEST,
]);

type JoinResponse = ResponseInput<'JoinGroup'>;

export const joinGroup: Handler<'JoinGroup'> = {
  versions: [0, 9],
  handle(request, context) {
    const { groupId, memberId, protocolType, sessionTimeoutMs, rebalanceTimeoutMs } = request;
    const { core, version, clientId, remote, signal } = context;
    const terms = {
      instanceId: request.groupInstanceId ?? '',
      clientId,
      address: remote,
      sessionTimeoutMs,
      rebalanceTimeoutMs: rebalanceTimeoutMs < 0 ? sessionTimeoutMs : rebalanceTimeoutMs,
      protocols: [...request.protocols],
    };
    const offer = (id: string) => notJoined(KafkaError.MEMBER_ID_REQUIRED, id);
    return atCoordinator(
      context,
      'join',
      groupId,
      ({ classic }) =>
        ifStillAllowed(
          context,
          groupId,
          classic.join(groupId, {
            memberId,
            protocolType,
            terms,
            signal,
            offer: version >= FIRST_VERSION_TO_TAKE_AN_OFFER ? offer : undefined,
            reply: (group, id, formerLeaderId) => joined(group, id, formerLeaderId, version),
          }),
        ),
      ({ errorCode, errorMessage }) => {
        if (LASTING_REFUSALS.has(errorCode))
          core.logger.warn({ group: groupId, clientId, remote }, `Refused a Kafka client. ${errorMessage}`);
        return notJoined(errorCode, memberId);
      },
    );
  },
};

export const syncGroup: Handler<'SyncGroup'> = {
  versions: [0, 5],
  handle(request, context) {
    const { groupId, memberId } = request;
    const sync = {
      ...request,
      instanceId: request.groupInstanceId ?? '',
      assignments: new Map(request.assignments.map((each) => [each.memberId, each.assignment])),
      topicsIn: assignedTopics,
    };
    const synced = ({ classic }: Group): ResponseInput<'SyncGroup'> => {
      const { protocolType, protocolName } = classic.generation;
      return { protocolType, protocolName, assignment: classic.assignmentOf(memberId) };
    };
    return atCoordinator(
      context,
      'join',
      groupId,
      ({ classic }) => ifStillAllowed(context, groupId, classic.sync(groupId, sync, context.signal, synced)),
      ({ errorCode }) => ({ errorCode, assignment: NO_BYTES }),
    );
  },
};

export const heartbeat: Handler<'Heartbeat'> = {
  versions: [0, 4],
  handle: ({ groupId, memberId, groupInstanceId, generationId }, context) =>
    atCoordinator<ResponseInput<'Heartbeat'>>(
      context,
      'join',
      groupId,
      async ({ classic }) => {
        await classic.heartbeat(groupId, { memberId, instanceId: groupInstanceId ?? '', generationId });
        return {};
      },
      // Java's client takes this code as fatal here. As on Kafka, a member goes on while its group is being loaded.
      ({ errorCode }) => (errorCode === KafkaError.COORDINATOR_LOAD_IN_PROGRESS ? {} : { errorCode }),
    ),
};

/** The right can go while a request waits for the other members. */
async function ifStillAllowed<Reply>(
  { guard }: RequestContext,
  groupId: string,
  held: Promise<Reply>,
): Promise<Reply> {
  const reply = await held;
  guard.require('join', groupId);
  return reply;
}

function joined(
  { classic }: Group,
  memberId: string,
  formerLeaderId: string | undefined,
  version: number,
): JoinResponse {
  const { id, protocolType, protocolName, leaderId } = classic.generation;
  // A stable group would ignore its new leader's assignment. A client that cannot be told so is not told that it leads.
  const leader = version < FIRST_VERSION_TO_SKIP_ASSIGNMENT ? (formerLeaderId ?? leaderId) : leaderId;
  const members = (leader === memberId ? classic.sorted() : []).map((member) => ({
    memberId: member.id,
    groupInstanceId: member.instanceId || null,
    metadata: classic.metadataOf(member),
  }));
  const skipAssignment = formerLeaderId !== undefined;
  return { generationId: id, protocolType, protocolName, leader, skipAssignment, memberId, members };
}

function notJoined(errorCode: number, memberId: string): JoinResponse {
  return { errorCode, protocolName: null, leader: '', memberId, members: [] };
}
