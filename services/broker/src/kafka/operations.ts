// The fields in which responses list what the user may do with a resource. An operation's number is its bit.
import { Operation, ResourceType } from '@tailrace/rpc';
import { EVERY } from '@tailrace/security';
import type { RequestContext } from './handler.js';

const ON_ANY = [
  Operation.OPERATION_DESCRIBE,
  Operation.OPERATION_DESCRIBE_CONFIGS,
  Operation.OPERATION_ALTER_CONFIGS,
];
const ON_GROUPS = [...ON_ANY, Operation.OPERATION_READ, Operation.OPERATION_DELETE];
const ON_TOPICS = [
  ...ON_GROUPS,
  Operation.OPERATION_WRITE,
  Operation.OPERATION_CREATE,
  Operation.OPERATION_ALTER,
];
const ON_THE_CLUSTER = [
  ...ON_ANY,
  Operation.OPERATION_CREATE,
  Operation.OPERATION_ALTER,
  Operation.OPERATION_CLUSTER_ACTION,
  Operation.OPERATION_IDEMPOTENT_WRITE,
];

export function topicOperations(context: RequestContext, name: string): number {
  return bitsOf(context, ON_TOPICS, ResourceType.RESOURCE_TYPE_TOPIC, name);
}

export function groupOperations(context: RequestContext, name: string): number {
  return bitsOf(context, ON_GROUPS, ResourceType.RESOURCE_TYPE_GROUP, name);
}

export function clusterOperations(context: RequestContext): number {
  if (!context.guard.may('describeCluster')) return 0;
  return bitsOf(context, ON_THE_CLUSTER, ResourceType.RESOURCE_TYPE_CLUSTER, EVERY);
}

function bitsOf(
  { core, principal }: RequestContext,
  operations: readonly Operation[],
  resourceType: ResourceType,
  resource: string,
): number {
  return operations
    .filter((operation) => core.access.allows(principal, { operation, resourceType, resource }))
    .reduce((bits: number, operation) => bits | (1 << operation), 0);
}
