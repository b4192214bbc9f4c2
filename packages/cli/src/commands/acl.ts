import type { Acl, AclOperation, AclResourceType } from '@tailrace/admin';
import { quote } from '@tailrace/rpc';
import { UsageError } from '../failure.js';
import { OPERATIONS_ON } from '../syntax/resource-operations.js';
import { formatCount, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface ResourceFlags extends AdminFlags {
  topic?: string[];
  group?: string[];
  transactionalId?: string[];
  cluster?: boolean;
}

interface RightFlags extends ResourceFlags {
  prefix?: boolean;
  producer?: boolean;
  consumer?: boolean;
  operation?: AclOperation[];
  deny?: boolean;
}

/** Reading and writing imply describing. A producer needs a group only to commit its offsets in transactions. */
const ROLES: Record<'producer' | 'consumer', Partial<Record<AclResourceType, AclOperation>>> = {
  producer: { topic: 'write', 'transactional-id': 'write' },
  consumer: { topic: 'read', group: 'read' },
};

export async function add(user: string, flags: RightFlags): Promise<void> {
  const acls = aclsOf(user, flags);
  const { users, created } = await withAdmin(flags, async (admin) => ({
    users: await admin.listUsers(),
    created: await admin.createAcls(acls),
  }));
  if (user !== '*' && !users.some(({ name }) => name === user))
    note(`warning: there is no user ${quote(user)} yet. These ACLs apply once there is.`);
  await report(created, flags, 'Added', 'Those ACLs were there already.');
}

export async function remove(user: string, flags: RightFlags & { all?: boolean }): Promise<void> {
  const filters = flags.all ? [{ user }] : aclsOf(user, flags);
  const removed = await withAdmin(flags, (admin) => admin.deleteAcls(filters));
  await report(
    removed,
    flags,
    'Removed',
    'No ACL matched, so nothing changed. "tailrace acl list" shows them.',
  );
}

export async function list(user: string | undefined, flags: ResourceFlags): Promise<void> {
  const filters = resourcesOf(flags).map((named) => ({ ...named, covering: true }));
  const lists = await withAdmin(flags, (admin) =>
    Promise.all((filters.length > 0 ? filters : [{}]).map((filter) => admin.listAcls(filter))),
  );
  const found = new Map(lists.flat().map((acl) => [JSON.stringify(acl), acl]));
  const acls = [...found.values()].filter((acl) => user === undefined || [user, '*'].includes(acl.user));
  if (flags.json) return printJson(acls);
  return acls.length > 0 ? print(tableOf(acls)) : note('There are no such ACLs.');
}

function resourcesOf({ topic = [], group = [], transactionalId = [], cluster }: ResourceFlags) {
  const of = (resourceType: AclResourceType, names: string[]) =>
    names.map((resource) => ({ resourceType, resource }));
  return [
    ...of('topic', topic),
    ...of('group', group),
    ...of('transactional-id', transactionalId),
    ...of('cluster', cluster ? ['*'] : []),
  ];
}

function aclsOf(user: string, flags: RightFlags): Acl[] {
  const { producer, consumer, operation: asked = [], prefix = false, deny: denies = false } = flags;
  const resources = resourcesOf(flags);
  if ((producer || consumer) && !flags.topic)
    throw new UsageError('--producer and --consumer need a --topic.');
  if (resources.length === 0) throw new UsageError('Give --topic, --group, --transactional-id or --cluster.');
  if (!producer && !consumer && asked.length === 0)
    throw new UsageError('Give --producer, --consumer or --operation.');

  const roles = [
    producer && ROLES.producer,
    consumer && ROLES.consumer,
    producer && flags.transactionalId && { group: ROLES.consumer.group },
  ].flatMap((role): (typeof ROLES.producer)[] => (role ? [role] : []));
  const acls = resources.flatMap(({ resourceType, resource }) => {
    const possible = OPERATIONS_ON[resourceType];
    const wanted = [...asked, ...roles.map((role) => role[resourceType])];
    const operations = possible.filter((each) => wanted.includes(each));
    if (operations.length === 0)
      throw new UsageError(
        `Nothing that was asked for applies to --${resourceType}. Its operations are ${possible.join(', ')}.`,
      );
    const prefixed = prefix && resourceType !== 'cluster' && resource !== '*';
    return operations.map((operation) => ({ user, operation, resourceType, resource, prefixed, denies }));
  });
  const unused = asked.find((each) => !acls.some(({ operation }) => operation === each));
  if (unused) throw new UsageError(`The operation ${unused} applies to none of these resources.`);
  return acls;
}

async function report(
  acls: readonly Acl[],
  flags: AdminFlags,
  verb: string,
  whenNone: string,
): Promise<void> {
  if (flags.json) return printJson(acls);
  if (acls.length === 0) return note(whenNone);
  note(`${verb} ${formatCount(acls.length, 'ACL')}.`);
  await print(tableOf(acls));
}

function tableOf(acls: readonly Acl[]): string {
  const rows = acls.map(({ user, denies, operation, resourceType, prefixed, resource }) => [
    user,
    denies ? 'deny' : 'allow',
    operation,
    prefixed ? `${resourceType} prefix` : resourceType,
    resource,
  ]);
  return formatTable([['USER', 'EFFECT', 'OPERATION', 'ON', 'NAME'], ...rows]);
}
