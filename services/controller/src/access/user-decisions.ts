import { createHash } from 'node:crypto';
import { TailraceError } from '@tailrace/errors';
import { type Random, randomId } from '@tailrace/platform';
import {
  type AlterUserRequest,
  type AlterUserResponse,
  type CreateUserResponse,
  type DeleteUserRequest,
  type DeleteUserResponse,
  Operation,
  quote,
  ResourceType,
  type User,
  type UserSummary,
} from '@tailrace/rpc';
import { type AccessView, EVERY } from '@tailrace/security';
import type { Decision } from '../metadata/metadata-writer.js';
import { checkRoom } from './access-fields.js';
import { accessUpdate } from './access-records.js';

const MARK_DIGITS = 16;

/** Half of it marks the request that made the user, which is how a repeat of that request is known. */
export function newUserId(random: Random, requestId = ''): string {
  const id = randomId(random);
  return requestId === '' ? id : markOf(requestId) + id.slice(MARK_DIGITS);
}

export function summaryOf({ name, id, credentials }: User): UserSummary {
  return {
    name,
    id,
    credentials: credentials.map(({ mechanism, iterations }) => ({ mechanism, iterations })),
  };
}

export function decideUserCreation(
  access: AccessView,
  wanted: User,
  { requestId, ifNotExists }: { requestId: string; ifNotExists: boolean },
): Decision<CreateUserResponse> {
  const existing = access.users.get(wanted.name);
  if (existing) {
    const repeated = requestId !== '' && existing.id.startsWith(markOf(requestId));
    if (repeated || ifNotExists) return { result: { user: summaryOf(existing), created: repeated } };
    throw new TailraceError('USER_EXISTS', `The user ${quote(wanted.name)} already exists.`);
  }
  checkRoom('users', access.users.size + 1);
  const user = inOrder(wanted);
  return {
    change: { access: accessUpdate({ users: [user] }) },
    result: { user: summaryOf(user), created: true },
  };
}

/** `wanted` has the credentials to set, and the id that the user gets if it is created. */
export function decideUserAlteration(
  access: AccessView,
  wanted: User,
  { removeMechanisms, createIfMissing }: AlterUserRequest,
): Decision<AlterUserResponse> {
  const existing = access.users.get(wanted.name);
  if (!existing && !createIfMissing) throw unknownUser(wanted.name);
  if (!existing) checkRoom('users', access.users.size + 1);
  const { id, credentials: old } = existing ?? { ...wanted, credentials: [] };
  const replaced = [...removeMechanisms, ...wanted.credentials.map(({ mechanism }) => mechanism)];
  const kept = old.filter(({ mechanism }) => !replaced.includes(mechanism));
  const user = inOrder({ name: wanted.name, id, credentials: [...kept, ...wanted.credentials] });
  const removedMechanisms = removeMechanisms.filter((each) =>
    old.some(({ mechanism }) => mechanism === each),
  );
  return {
    change: { access: accessUpdate({ users: [user] }) },
    result: { user: summaryOf(user), removedMechanisms },
  };
}

export function decideUserDeletion(
  access: AccessView,
  { name, userId }: DeleteUserRequest,
): Decision<DeleteUserResponse> {
  const user = access.users.get(name);
  if (!user && userId === '') throw unknownUser(name);
  if (user && userId !== '' && userId !== user.id)
    return { result: { removedAclCount: 0, removedQuotaCount: 0 } };
  // A repeat finds the user gone, and finishes whatever a crash left of the first attempt.
  const removedAcls = [...access.acls].filter((acl) => acl.user === name);
  const quotas = [...access.quotas.values()].flatMap(({ subject }) =>
    subject?.user === name ? [{ subject }] : [],
  );
  return {
    change: { access: accessUpdate({ removedUsers: [name], removedAcls, quotas }) },
    result: { removedAclCount: removedAcls.length, removedQuotaCount: quotas.length },
  };
}

/** The result says whether the user was created. */
export function decideFirstUser(access: AccessView, user: User): Decision<boolean> {
  if (access.users.size > 0) return { result: false };
  const acls = [
    ResourceType.RESOURCE_TYPE_TOPIC,
    ResourceType.RESOURCE_TYPE_GROUP,
    ResourceType.RESOURCE_TYPE_CLUSTER,
    ResourceType.RESOURCE_TYPE_TRANSACTIONAL_ID,
  ].map((resourceType) => ({
    user: user.name,
    resourceType,
    resource: EVERY,
    prefixed: false,
    operation: Operation.OPERATION_ALL,
    denies: false,
  }));
  return { change: { access: accessUpdate({ users: [user], acls }) }, result: true };
}

function inOrder(user: User): User {
  return { ...user, credentials: [...user.credentials].sort((a, b) => a.mechanism - b.mechanism) };
}

function markOf(requestId: string): string {
  return createHash('sha256').update(requestId).digest('hex').slice(0, MARK_DIGITS);
}

function unknownUser(name: string): TailraceError {
  return new TailraceError('UNKNOWN_USER', `There is no user ${quote(name)}.`);
}
