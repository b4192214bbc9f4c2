import { checkOptions, checkValue, is, type Rules } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import * as rpc from '@tailrace/rpc';
import { SCRAM_MECHANISMS } from '@tailrace/security/mechanisms';
import { type AdminCallOptions, CALL_RULES } from './options.js';

const { Operation, ResourceType, AclPattern } = rpc;

export const RESOURCE_TYPES = {
  topic: ResourceType.RESOURCE_TYPE_TOPIC,
  group: ResourceType.RESOURCE_TYPE_GROUP,
  cluster: ResourceType.RESOURCE_TYPE_CLUSTER,
  'transactional-id': ResourceType.RESOURCE_TYPE_TRANSACTIONAL_ID,
} as const;

export const OPERATIONS = {
  all: Operation.OPERATION_ALL,
  read: Operation.OPERATION_READ,
  write: Operation.OPERATION_WRITE,
  create: Operation.OPERATION_CREATE,
  delete: Operation.OPERATION_DELETE,
  alter: Operation.OPERATION_ALTER,
  describe: Operation.OPERATION_DESCRIBE,
  'cluster-action': Operation.OPERATION_CLUSTER_ACTION,
  'describe-configs': Operation.OPERATION_DESCRIBE_CONFIGS,
  'alter-configs': Operation.OPERATION_ALTER_CONFIGS,
  'idempotent-write': Operation.OPERATION_IDEMPOTENT_WRITE,
} as const;

const PATTERNS = {
  any: AclPattern.ACL_PATTERN_UNSPECIFIED,
  literal: AclPattern.ACL_PATTERN_LITERAL,
  prefixed: AclPattern.ACL_PATTERN_PREFIXED,
  match: AclPattern.ACL_PATTERN_MATCH,
} as const;

export type AclResourceType = keyof typeof RESOURCE_TYPES;
export type AclOperation = keyof typeof OPERATIONS;

export interface UserSpec {
  readonly name: string;
  /** `null` for a user that signs in by certificate only. */
  readonly password: string | null;
  /** Succeed, and change nothing, when the user exists. */
  readonly ifNotExists?: boolean | undefined;
}

export interface UserChanges {
  /** `null` leaves the user with only its certificates. */
  readonly password: string | null;
}

export interface AclSpec {
  /** A name, or `*` for every user. */
  readonly user: string;
  readonly operation: AclOperation;
  readonly resourceType: AclResourceType;
  /** A name, or `*` for all. The cluster is always `*`. */
  readonly resource: string;
  /** `resource` is the start of the names. */
  readonly prefixed?: boolean | undefined;
  /** It outweighs every ACL that allows. */
  readonly denies?: boolean | undefined;
}

/** An ACL matches if it has every value that is given, so a listed ACL is a filter for itself. */
export interface AclFilter extends Partial<AclSpec> {
  /** Takes `resource` as a name, and finds whatever applies to it: the name, `*`, and its prefixes. */
  readonly covering?: boolean | undefined;
}

export type AclListOptions = AclFilter & AdminCallOptions;

/** A name that is left out stands for any, and `''` for each that has no quota of its own. */
export interface QuotaSubject {
  readonly user?: string | undefined;
  readonly clientId?: string | undefined;
}

/** On each broker. `null` removes a rate, and one that is left out keeps its value. */
export interface QuotaChange extends QuotaSubject {
  readonly inBytesPerSecond?: number | null | undefined;
  readonly outBytesPerSecond?: number | null | undefined;
}

/** A rule's refusal would quote the password, so `passwordOf` checks it. */
const SECRET = { expected: '', accepts: () => true };
const STRING = { expected: 'a string', accepts: (value: unknown) => typeof value === 'string' };
const RATE = is.either(is.integer(1), is.oneOf(null));
const RESOURCE_TYPE = is.oneOf(...Object.keys(RESOURCE_TYPES));
const OPERATION = is.oneOf(...Object.keys(OPERATIONS));

export const USER_RULES: Rules<UserSpec> = {
  name: is.required(is.text),
  password: SECRET,
  ifNotExists: is.boolean,
};

const FILTER_RULES: Rules<AclFilter> = {
  user: is.text,
  operation: OPERATION,
  resourceType: RESOURCE_TYPE,
  resource: is.text,
  prefixed: is.boolean,
  denies: is.boolean,
  covering: is.boolean,
};
export const ACL_LIST_RULES: Rules<AclListOptions> = { ...FILTER_RULES, ...CALL_RULES };

const ACL_RULES: Rules<AclSpec> = {
  user: is.required(is.text),
  operation: is.required(OPERATION),
  resourceType: is.required(RESOURCE_TYPE),
  resource: is.required(is.text),
  prefixed: is.boolean,
  denies: is.boolean,
};

const QUOTA_RULES: Rules<QuotaChange> = {
  user: STRING,
  clientId: STRING,
  inBytesPerSecond: RATE,
  outBytesPerSecond: RATE,
};

export function passwordOf({ password }: UserChanges): string | undefined {
  if (password === null || typeof password === 'string') return password ?? undefined;
  throw new TailraceError('INVALID_ARGUMENT', 'The option password must be a string, or null for none.');
}

export function alterUserRequestOf(name: string, changes: UserChanges): rpc.AlterUserRequest {
  checkValue("The user's name", name, is.text);
  if (typeof changes === 'string')
    throw new TailraceError('INVALID_ARGUMENT', 'alterUser takes the password as an option: { password }.');
  checkOptions<UserChanges>('alterUser', changes, { password: SECRET });
  const password = passwordOf(changes);
  const removeMechanisms = password === undefined ? Object.values(SCRAM_MECHANISMS) : [];
  return { name, password, credentials: [], removeMechanisms, createIfMissing: false };
}

export function wireAclsOf(acls: readonly AclSpec[]): rpc.Acl[] {
  checkEach('createAcls', acls, ACL_RULES);
  return acls.map(({ user, operation, resourceType, resource, prefixed = false, denies = false }) => ({
    user,
    operation: OPERATIONS[operation],
    resourceType: RESOURCE_TYPES[resourceType],
    resource,
    prefixed,
    denies,
  }));
}

export function wireFiltersOf(filters: readonly AclFilter[]): rpc.AclFilter[] {
  checkEach('deleteAcls', filters, FILTER_RULES);
  return filters.map(wireFilterOf);
}

export function wireFilterOf(filter: AclFilter): rpc.AclFilter {
  const { user, operation, resourceType, resource, prefixed, denies, covering } = filter;
  if (covering && prefixed !== undefined)
    throw new TailraceError('INVALID_ARGUMENT', 'A filter takes covering or prefixed, but not both.');
  const exactly = prefixed === undefined ? PATTERNS.any : prefixed ? PATTERNS.prefixed : PATTERNS.literal;
  return {
    user,
    operation: operation && OPERATIONS[operation],
    resourceType: resourceType && RESOURCE_TYPES[resourceType],
    resource,
    pattern: covering ? PATTERNS.match : exactly,
    denies,
  };
}

export function wireQuotaChangesOf(changes: readonly QuotaChange[]): rpc.QuotaChange[] {
  checkEach('alterQuotas', changes, QUOTA_RULES);
  return changes.map(({ user, clientId, inBytesPerSecond, outBytesPerSecond }) => ({
    subject: { user, clientId },
    inBytesPerSecond: inBytesPerSecond === null ? 0 : inBytesPerSecond,
    outBytesPerSecond: outBytesPerSecond === null ? 0 : outBytesPerSecond,
  }));
}

function checkEach<Item>(method: string, items: readonly Item[], rules: Rules<Item>): void {
  checkValue(`The first argument of ${method}`, items, { expected: 'an array', accepts: Array.isArray });
  for (const item of items) checkOptions(method, item, rules);
}
