import { type Acl, Operation, type ResourceType } from '@tailrace/rpc';

/** As a user, and as a resource that is not a prefix. */
export const EVERY = '*';
/** No topic, group or transactional id has a longer name. */
export const MAX_RESOURCE_LENGTH = 255;

/** Who may do one of the operations on the right may do the one on the left. */
const IMPLIED_BY: { readonly [Op in Operation]?: readonly Operation[] } = {
  [Operation.OPERATION_DESCRIBE]: [
    Operation.OPERATION_READ,
    Operation.OPERATION_WRITE,
    Operation.OPERATION_DELETE,
    Operation.OPERATION_ALTER,
  ],
  [Operation.OPERATION_DESCRIBE_CONFIGS]: [Operation.OPERATION_ALTER_CONFIGS],
};

/** The same for two ACLs only if they are the same. */
export function keyOfAcl({ user, resourceType, resource, prefixed, operation, denies }: Acl): string {
  return JSON.stringify([user, resourceType, resource, prefixed, operation, denies]);
}

/** ACLs, found by user and resource. A decision costs a look-up for each length of prefix, however many there are. */
export class AclTable {
  /** By `placeOf`, and then by `keyOfAcl`. */
  readonly #byPlace = new Map<string, Map<string, Acl>>();
  /** How many ACLs have a prefix of each length. */
  readonly #prefixCounts = new Map<number, number>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  *[Symbol.iterator](): Generator<Acl> {
    for (const acls of this.#byPlace.values()) yield* acls.values();
  }

  has(acl: Acl): boolean {
    return this.#byPlace.get(placeOf(acl))?.has(keyOfAcl(acl)) ?? false;
  }

  add(acl: Acl): void {
    if (!this.has(acl)) this.#count(acl, 1);
    const acls = this.#byPlace.get(placeOf(acl)) ?? new Map<string, Acl>();
    this.#byPlace.set(placeOf(acl), acls.set(keyOfAcl(acl), acl));
  }

  delete(acl: Acl): void {
    const acls = this.#byPlace.get(placeOf(acl));
    if (acls?.delete(keyOfAcl(acl))) this.#count(acl, -1);
    if (acls?.size === 0) this.#byPlace.delete(placeOf(acl));
  }

  /** Nothing is allowed unless an ACL allows it and none denies it. */
  allows(user: string, wanted: Operation, resourceType: ResourceType, name: string): boolean {
    let isAllowed = false;
    for (const whom of [user, EVERY]) {
      for (const { operation, denies } of this.#covering(whom, resourceType, name)) {
        const isNamed = operation === wanted || operation === Operation.OPERATION_ALL;
        if (denies && isNamed) return false;
        isAllowed ||= !denies && (isNamed || (IMPLIED_BY[wanted]?.includes(operation) ?? false));
      }
    }
    return isAllowed;
  }

  /** Whether there is any name for which it `allows` this. It takes a pass over all the ACLs. */
  allowsSome(user: string, wanted: Operation, resourceType: ResourceType): boolean {
    for (const acl of this) {
      if (acl.denies || acl.resourceType !== resourceType || (acl.user !== user && acl.user !== EVERY))
        continue;
      if (this.allows(user, wanted, resourceType, leastDeniedName(acl))) return true;
    }
    return false;
  }

  #count({ prefixed, resource: { length } }: Acl, change: number): void {
    this.#size += change;
    if (!prefixed) return;
    const count = (this.#prefixCounts.get(length) ?? 0) + change;
    if (count > 0) this.#prefixCounts.set(length, count);
    else this.#prefixCounts.delete(length);
  }

  *#covering(user: string, resourceType: ResourceType, name: string): Generator<Acl> {
    const at = (resource: string, prefixed: boolean) =>
      this.#byPlace.get(placeOf({ user, resourceType, resource, prefixed }))?.values() ?? [];
    yield* at(EVERY, false);
    if (name.length <= MAX_RESOURCE_LENGTH) yield* at(name, false);
    for (const length of this.#prefixCounts.keys())
      if (length <= name.length) yield* at(name.slice(0, length), true);
  }
}

/** One of the names that the ACL covers, which is denied only if they all are. */
function leastDeniedName({ prefixed, resource }: Acl): string {
  if (prefixed) return `${resource}\0`;
  return resource === EVERY ? '\0' : resource;
}

/** No user's name has a space. */
function placeOf({ user, resourceType, prefixed, resource }: Omit<Acl, 'operation' | 'denies'>): string {
  return `${user} ${resourceType}${prefixed ? '^' : '='}${resource}`;
}
