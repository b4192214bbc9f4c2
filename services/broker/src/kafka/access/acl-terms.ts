// ACLs and their filters, in Kafka's terms and in ours.
import type { RequestOf } from '@tailrace/kafka-protocol';
import { type Acl, type AclFilter, AclPattern, Operation, quote, ResourceType } from '@tailrace/rpc';
import { checkAclNames, EVERY } from '@tailrace/security';
import { KafkaRefusal } from '../errors.js';

export type KafkaAcl = RequestOf<'CreateAcls'>['creations'][number];
type KafkaFilter = RequestOf<'DescribeAcls'>;

/** In a filter, as a resource type, pattern type, operation or permission. */
const ANY = 1;
export const Permission = { deny: 2, allow: 3 } as const;
const CLUSTER_NAME = 'kafka-cluster';
const USER_PREFIX = 'User:';

const CLUSTER = ResourceType.RESOURCE_TYPE_CLUSTER;
const { ACL_PATTERN_MATCH: MATCH, ACL_PATTERN_LITERAL: LITERAL, ACL_PATTERN_PREFIXED: PREFIXED } = AclPattern;
const RESOURCE_TYPES = Object.values(ResourceType).filter((type) => type > ANY);
const OPERATIONS = Object.values(Operation).filter((operation) => operation > ANY);

export function toKafkaAcl({ user, resourceType, resource, prefixed, operation, denies }: Acl): KafkaAcl {
  return {
    resourceType,
    resourceName: resourceType === CLUSTER ? CLUSTER_NAME : resource,
    patternType: prefixed ? PREFIXED : LITERAL,
    principal: USER_PREFIX + user,
    host: EVERY,
    operation,
    permissionType: denies ? Permission.deny : Permission.allow,
  };
}

export function fromKafkaAcl(acl: KafkaAcl, serviceName: string): Acl {
  checkHost(acl.host);
  const resourceType = resourceTypeOf(acl.resourceType);
  const ours = {
    user: userOf(acl.principal),
    resourceType,
    resource: resourceOf(resourceType, acl.resourceName),
    prefixed: oneOf([LITERAL, PREFIXED], acl.patternType, 'pattern type') === PREFIXED,
    operation: oneOf(OPERATIONS, acl.operation, 'operation'),
    denies: isDenial(acl.permissionType),
  };
  checkAclNames(ours, serviceName);
  return ours;
}

/** Filters that together match what Kafka's does, and no ACL twice. */
export function fromKafkaFilter(filter: KafkaFilter): AclFilter[] {
  const { resourceTypeFilter: type, resourceNameFilter: name, patternTypeFilter: pattern } = filter;
  const { principalFilter: principal, operation, permissionType } = filter;
  checkHost(filter.hostFilter ?? EVERY);
  const common = {
    user: principal === null ? undefined : userOf(principal),
    pattern:
      pattern === ANY
        ? AclPattern.ACL_PATTERN_UNSPECIFIED
        : oneOf([MATCH, LITERAL, PREFIXED], pattern, 'pattern type'),
    operation: operation === ANY ? undefined : oneOf(OPERATIONS, operation, 'operation'),
    denies: permissionType === ANY ? undefined : isDenial(permissionType),
  };
  if (type === ANY && name === null) return [common];
  // We name the cluster `*`, so one filter for every type would find it under the wrong name.
  const resourceTypes =
    type === ANY
      ? RESOURCE_TYPES.filter((each) => each !== CLUSTER || name === CLUSTER_NAME)
      : [resourceTypeOf(type)];
  return resourceTypes.map((resourceType) => ({
    ...common,
    resourceType,
    resource: name === null ? undefined : resourceOf(resourceType, name),
  }));
}

function resourceTypeOf(type: number): ResourceType {
  const hint = ' They are for topics, groups, transactional ids and the cluster.';
  return oneOf(RESOURCE_TYPES, type, 'resource type', hint);
}

function resourceOf(type: ResourceType, name: string): string {
  if (type !== CLUSTER) return name;
  if (name === CLUSTER_NAME) return EVERY;
  throw refusal(`The cluster is named "${CLUSTER_NAME}", not ${quote(name)}.`);
}

function userOf(principal: string): string {
  if (principal.startsWith(USER_PREFIX)) return principal.slice(USER_PREFIX.length);
  throw refusal(`A principal is "${USER_PREFIX}" and a user's name or "*", not ${quote(principal)}.`);
}

function checkHost(host: string): void {
  if (host !== EVERY) throw refusal(`ACLs apply to every host, so the host must be "*", not ${quote(host)}.`);
}

function isDenial(permissionType: number): boolean {
  return oneOf(Object.values(Permission), permissionType, 'permission type') === Permission.deny;
}

function oneOf<Value extends number>(
  values: readonly Value[],
  given: number,
  what: string,
  hint = '',
): Value {
  const value = values.find((each) => each === given);
  if (value === undefined) throw refusal(`ACLs here cannot have the ${what} ${given}.${hint}`);
  return value;
}

const refusal = (message: string) => new KafkaRefusal('INVALID_REQUEST', message);
