import { didYouMean, hasCode, TailraceError, toWireError } from '@tailrace/errors';
import {
  coordinatingPartition,
  type DataCall,
  DataCalls,
  GROUPS_TOPIC,
  type GroupInspectResponse,
  type GroupSummary,
  type ListGroupsResponse,
  type Partition,
  quote,
} from '@tailrace/rpc';
import { byName } from './descriptions.js';
import type { Exchange, LeaderAnswer } from './leader-queries.js';
import type { Sources } from './offsets.js';

export async function listGroups(
  { state, leaders }: Sources,
  signal: AbortSignal,
): Promise<ListGroupsResponse> {
  const partitions = state.topicNamed(GROUPS_TOPIC)?.partitions ?? [];
  // A request for each, so that a partition which is still replaying hides no other's groups.
  const exchange = callEach(DataCalls.groupList, ({ partition }) => ({ partitions: [partition] }));
  const groups: GroupSummary[][] = [];
  const errors = new Map<string, TailraceError>();
  for (const { answer } of await leaders.ask(partitions, exchange, signal)) {
    if (answer instanceof TailraceError) errors.set(answer.message, answer);
    else groups.push(answer.groups);
  }
  return { groups: groups.flat().sort(byName), failures: Array.from(errors.values(), toWireError) };
}

/** Undefined when there is no such group. */
export async function inspectGroup(
  sources: Sources,
  group: string,
  signal: AbortSignal,
): Promise<GroupInspectResponse | undefined> {
  try {
    return await callCoordinator(sources, DataCalls.groupInspect, { group }, signal);
  } catch (error) {
    if (hasCode(error, 'UNKNOWN_GROUP')) return undefined;
    throw error;
  }
}

export async function unknownGroup(
  sources: Sources,
  group: string,
  signal: AbortSignal,
): Promise<TailraceError> {
  const names = (await listGroups(sources, signal)).groups.map(({ name }) => name);
  return new TailraceError('UNKNOWN_GROUP', `There is no group ${quote(group)}.${didYouMean(group, names)}`);
}

/** Undefined until the first group has brought the internal topic into being. */
export async function callCoordinator<Request extends { group: string }, Response>(
  { state, leaders }: Sources,
  call: DataCall<Request, Response>,
  request: Request,
  signal: AbortSignal,
): Promise<Response | undefined> {
  const partitions = state.topicNamed(GROUPS_TOPIC)?.partitions;
  const partition = partitions?.[coordinatingPartition(request.group, partitions.length)];
  if (!partition) return undefined;
  const exchange = callEach(call, () => request);
  const [{ answer }] = (await leaders.ask([partition], exchange, signal)) as [LeaderAnswer<Response>];
  if (!(answer instanceof TailraceError)) return answer;
  if (!answer.retriable) throw answer;
  // A client would take UNREACHABLE to mean this controller.
  throw new TailraceError(
    'UNAVAILABLE',
    `The coordinator of group ${quote(request.group)} is not available. ${answer.message}`,
  );
}

function callEach<Request, Response>(
  call: DataCall<Request, Response>,
  requestOf: (partition: Partition) => Request,
): Exchange<Response> {
  const asAnswer = (error: unknown) => {
    if (error instanceof TailraceError) return error;
    throw error;
  };
  return (connection, partitions) =>
    Promise.all(partitions.map((partition) => connection.call(call, requestOf(partition)).catch(asAnswer)));
}
