/** Kafka's numbers for what a client may do with a resource. */
const Operation = {
  read: 3,
  write: 4,
  create: 5,
  delete: 6,
  alter: 7,
  describe: 8,
  clusterAction: 9,
  describeConfigs: 10,
  alterConfigs: 11,
  idempotentWrite: 12,
} as const;

function bitsOf(...operations: (keyof typeof Operation)[]): number {
  return operations.reduce((bits, name) => bits | (1 << Operation[name]), 0);
}

const ON_ANY = bitsOf('describe', 'describeConfigs', 'alterConfigs');

/** What responses list as authorized. Everyone may do all that applies to the resource. */
export const TOPIC_OPERATIONS = ON_ANY | bitsOf('read', 'write', 'create', 'delete', 'alter');
export const GROUP_OPERATIONS = ON_ANY | bitsOf('read', 'delete');
export const CLUSTER_OPERATIONS = ON_ANY | bitsOf('create', 'alter', 'clusterAction', 'idempotentWrite');
