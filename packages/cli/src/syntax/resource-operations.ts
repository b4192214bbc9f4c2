import type { AclOperation, AclResourceType } from '@tailrace/admin';

/** Those that mean something for each kind of resource. */
export const OPERATIONS_ON: Record<AclResourceType, readonly AclOperation[]> = {
  topic: [
    'all',
    'read',
    'write',
    'create',
    'delete',
    'alter',
    'describe',
    'describe-configs',
    'alter-configs',
  ],
  group: ['all', 'read', 'delete', 'describe', 'describe-configs', 'alter-configs'],
  'transactional-id': ['all', 'write', 'describe'],
  cluster: [
    'all',
    'create',
    'alter',
    'describe',
    'describe-configs',
    'alter-configs',
    'idempotent-write',
    'cluster-action',
  ],
};

export const OPERATIONS = [...new Set(Object.values(OPERATIONS_ON).flat())];
