import type * as rpc from '@tailrace/rpc';
import { SCRAM_MECHANISMS } from '@tailrace/security/mechanisms';
import { type AclSpec, OPERATIONS, type QuotaSubject, RESOURCE_TYPES } from './access-options.js';
import { present } from './descriptions.js';

export interface UserDescription {
  readonly name: string;
  /** Those that it has a password for. With none, it signs in by certificate only. */
  readonly mechanisms: readonly (keyof typeof SCRAM_MECHANISMS)[];
}

export interface Acl extends AclSpec {
  readonly prefixed: boolean;
  readonly denies: boolean;
}

/** On each broker. `null` is no limit. */
export interface Quota extends QuotaSubject {
  readonly inBytesPerSecond: number | null;
  readonly outBytesPerSecond: number | null;
}

export function userOf(user: rpc.UserSummary | undefined): UserDescription {
  const { name, credentials } = present(user);
  return { name, mechanisms: credentials.map(({ mechanism }) => nameIn(SCRAM_MECHANISMS, mechanism)) };
}

export function aclOf({ user, operation, resourceType, resource, prefixed, denies }: rpc.Acl): Acl {
  return {
    user,
    operation: nameIn(OPERATIONS, operation),
    resourceType: nameIn(RESOURCE_TYPES, resourceType),
    resource,
    prefixed,
    denies,
  };
}

/** Each once, however many filters matched it. */
export function removedAclsOf({ removed }: rpc.DeleteAclsResponse): Acl[] {
  const all = removed.flatMap(({ acls }) => acls.map(aclOf));
  return [...new Map(all.map((acl) => [JSON.stringify(acl), acl])).values()];
}

export function quotaOf({ subject, inBytesPerSecond, outBytesPerSecond }: rpc.Quota): Quota {
  return {
    ...subject,
    inBytesPerSecond: inBytesPerSecond ?? null,
    outBytesPerSecond: outBytesPerSecond ?? null,
  };
}

function nameIn<Name extends string>(numbers: Readonly<Record<Name, number>>, number: number): Name {
  return present((Object.keys(numbers) as Name[]).find((name) => numbers[name] === number));
}
