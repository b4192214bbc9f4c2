import { createHash } from 'node:crypto';
import { AccessUpdate, type Acl, type Quota, User } from '@tailrace/rpc';
import { type AccessView, keyOfAcl, keyOfSubject } from '@tailrace/security';

/** Without a record, the key is removed. */
interface Entry {
  readonly key: string;
  readonly record?: object;
}

/** JSON has no bytes, so a user is stored as its protobuf message, in base64. */
interface UserRecord {
  readonly name: string;
  readonly message: string;
}

const DECOY_KEY = 'decoy-secret';

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex');
const userKey = (name: string) => `users/${digestOf(name)}`;
const aclKey = (acl: Acl) => `acls/${digestOf(keyOfAcl(acl))}`;
const quotaKey = ({ subject }: Quota) => `quotas/${digestOf(keyOfSubject(subject))}`;

export function accessUpdate(parts: Partial<AccessUpdate>): AccessUpdate {
  return { ...AccessUpdate.create(), ...parts };
}

export function hasRate(quota: Quota): boolean {
  return (quota.inBytesPerSecond ?? quota.outBytesPerSecond) !== undefined;
}

/**
 * What takes rights away comes first, so a crash leaves nobody with a right that it had neither before the change nor
 * after it. The first user exists only once it has its rights.
 */
export function accessEntries(update: AccessUpdate): Entry[] {
  const { users, removedUsers, acls, removedAcls, quotas, decoySecret } = update;
  const added = (denies: boolean) =>
    acls.filter((acl) => acl.denies === denies).map((acl) => ({ key: aclKey(acl), record: acl }));
  const removed = (denies: boolean) =>
    removedAcls.filter((acl) => acl.denies === denies).map((acl) => ({ key: aclKey(acl) }));
  return [
    ...(decoySecret === undefined ? [] : [{ key: DECOY_KEY, record: { decoySecret } }]),
    ...added(true),
    ...removed(false),
    ...removedUsers.map((name) => ({ key: userKey(name) })),
    ...quotas.map((quota) => ({ key: quotaKey(quota), record: hasRate(quota) ? quota : undefined })),
    ...added(false),
    ...users.map((user) => ({ key: userKey(user.name), record: recordOf(user) })),
    ...removed(true),
  ];
}

export function loadAccess(takeUnder: <T>(prefix: string) => T[]): AccessUpdate {
  return accessUpdate({
    users: takeUnder<UserRecord>('users/').map(({ message }) => User.decode(Buffer.from(message, 'base64'))),
    acls: takeUnder<Acl>('acls/'),
    quotas: takeUnder<Quota>('quotas/'),
    decoySecret: takeUnder<{ decoySecret: string }>(DECOY_KEY)[0]?.decoySecret,
  });
}

/** The update that leaves `view` with what `wanted` holds and nothing else. */
export function replacementOf(view: AccessView, wanted: AccessUpdate): AccessUpdate {
  const names = new Set(wanted.users.map(({ name }) => name));
  const acls = new Set(wanted.acls.map(keyOfAcl));
  const subjects = new Set(wanted.quotas.map(({ subject }) => keyOfSubject(subject)));
  const goneQuotas = [...view.quotas].flatMap(([key, { subject }]) =>
    subjects.has(key) ? [] : [{ subject }],
  );
  return {
    users: wanted.users,
    removedUsers: [...view.users.keys()].filter((name) => !names.has(name)),
    acls: wanted.acls.filter((acl) => !view.acls.has(acl)),
    removedAcls: [...view.acls].filter((acl) => !acls.has(keyOfAcl(acl))),
    quotas: [...wanted.quotas, ...goneQuotas],
    decoySecret: wanted.decoySecret,
  };
}

function recordOf(user: User): UserRecord {
  return { name: user.name, message: Buffer.from(User.encode(user).finish()).toString('base64') };
}
