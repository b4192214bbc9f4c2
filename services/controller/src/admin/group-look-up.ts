import { type TailraceError, toWireError } from '@tailrace/errors';
import { DataCalls, type GroupInspectResponse, type ListGroupsResponse } from '@tailrace/rpc';
import { byName } from '../orders.js';
import { groupCoordinators } from './coordinators.js';
import type { Sources } from './offsets.js';

export async function listGroups(sources: Sources, signal: AbortSignal): Promise<ListGroupsResponse> {
  const { replies, errors } = await groupCoordinators.callAll(sources, DataCalls.groupList, signal);
  return { groups: replies.flatMap(({ groups }) => groups).sort(byName), failures: errors.map(toWireError) };
}

/** Undefined when there is no such group. */
export function inspectGroup(
  sources: Sources,
  group: string,
  signal: AbortSignal,
): Promise<GroupInspectResponse | undefined> {
  return groupCoordinators.call(sources, group, DataCalls.groupInspect, { group }, signal);
}

export async function unknownGroup(
  sources: Sources,
  group: string,
  signal: AbortSignal,
): Promise<TailraceError> {
  const names = (await listGroups(sources, signal)).groups.map(({ name }) => name);
  return groupCoordinators.unknown(group, names);
}
