import { KafkaError, type ResponseInput } from '@tailrace/kafka-protocol';
import type { Handler, RequestContext } from '../handler.js';
import { groupOperations } from '../operations.js';
import { forEachGroup } from './batches.js';
import { classicDescription, consumerDescription, listing } from './descriptions.js';
import { atCoordinator, groupFailure } from './failures.js';

const FIRST_VERSION_TO_REFUSE_UNKNOWN_GROUPS = 6;

const operations = (isAsked: boolean, context: RequestContext) => (groupId: string) =>
  isAsked ? { authorizedOperations: groupOperations(context, groupId) } : {};

export const describeGroups: Handler<'DescribeGroups'> = {
  versions: [0, 6],
  async handle({ groups, includeAuthorizedOperations }, context) {
    const allowed = operations(includeAuthorizedOperations, context);
    const describe = (groupId: string) =>
      atCoordinator<ResponseInput<'DescribeGroups'>['groups'][number]>(
        context,
        'describeGroup',
        groupId,
        (coordinator) =>
          coordinator.read(groupId, (view) => ({
            ...classicDescription(view, context.guard),
            ...allowed(groupId),
          })),
        (failure) => {
          const blank = { groupId, groupState: '', protocolType: '', protocolData: '', members: [] };
          if (failure.errorCode !== KafkaError.GROUP_ID_NOT_FOUND) return { ...blank, ...failure };
          const isRefused = context.version >= FIRST_VERSION_TO_REFUSE_UNKNOWN_GROUPS;
          return { ...blank, groupState: 'Dead', ...(isRefused ? failure : allowed(groupId)) };
        },
      );
    return { groups: await forEachGroup(context, groups, String, describe) };
  },
};

export const consumerGroupDescribe: Handler<'ConsumerGroupDescribe'> = {
  versions: [0, 1],
  async handle({ groupIds, includeAuthorizedOperations }, context) {
    const allowed = operations(includeAuthorizedOperations, context);
    const blank = { groupState: '', groupEpoch: 0, assignmentEpoch: 0, assignorName: '', members: [] };
    const describe = (groupId: string) =>
      atCoordinator<ResponseInput<'ConsumerGroupDescribe'>['groups'][number]>(
        context,
        'describeGroup',
        groupId,
        (coordinator) =>
          coordinator.read(groupId, (view) => ({
            ...consumerDescription(view, context.guard),
            ...allowed(groupId),
          })),
        (failure) => ({ groupId, ...blank, ...failure }),
      );
    return { groups: await forEachGroup(context, groupIds, String, describe) };
  },
};

/** Clients ask every node, and each lists the groups that it coordinates. */
export const listGroups: Handler<'ListGroups'> = {
  versions: [0, 5],
  async handle({ statesFilter, typesFilter }, { core, guard }) {
    const [hasState, hasType] = [filterOf(statesFilter), filterOf(typesFilter)];
    try {
      const lists = await Promise.all(core.groups.coordinatorsHere().map((each) => each.list(listing)));
      const shown = lists.flat().filter(({ groupId }) => guard.may('describeGroup', groupId));
      return { groups: shown.filter((each) => hasState(each.groupState) && hasType(each.groupType)) };
    } catch (error) {
      // After a change of leader the same node is asked again: there is no coordinator to look for.
      const { errorCode } = groupFailure(error, { NOT_LEADER: 'COORDINATOR_LOAD_IN_PROGRESS' });
      return { errorCode, groups: [] };
    }
  },
};

function filterOf(wanted: readonly string[]): (value: string) => boolean {
  const names = new Set(wanted.map((name) => name.trim().toLowerCase()));
  return (value) => names.size === 0 || names.has(value.toLowerCase());
}
