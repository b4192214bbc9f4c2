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

/** ACLs, found by resource. A decision costs a look-up for each character of the name, however many there are. */
export class AclTable {
  /** By type, pattern and resource, and then by `keyOfAcl`. */
  readonly #byResource = new Map<string, Map<string, Acl>>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  *[Symbol.iterator](): Generator<Acl> {
    for (const acls of this.#byResource.values()) yield* acls.values();
  }

  has(acl: Acl): boolean {
    return this.#byResource.get(placeOf(acl))?.has(keyOfAcl(acl)) ?? false;
  }

  add(acl: Acl): void {
    if (!this.has(acl)) this.#size++;
    const acls = this.#byResource.get(placeOf(acl)) ?? new Map<string, Acl>();
    this.#byResource.set(placeOf(acl), acls.set(keyOfAcl(acl), acl));
  }

  delete(acl: Acl): void {
    const acls = this.#byResource.get(placeOf(acl));
    if (acls?.delete(keyOfAcl(acl))) this.#size--;
    if (acls?.size === 0) this.#byResource.delete(placeOf(acl));
  }

  /** Nothing is allowed unless an ACL allows it and none denies it. */
  allows(user: string, wanted: Operation, resourceType: ResourceType, name: string): boolean {
    let isAllowed = false;
    for (const { user: whom, operation, denies } of this.#covering(resourceType, name)) {
      if (whom !== user && whom !== EVERY) continue;
      const isNamed = operation === wanted || operation === Operation.OPERATION_ALL;
      if (denies && isNamed) return false;
      isAllowed ||= !denies && (isNamed || (IMPLIED_BY[wanted]?.includes(operation) ?? false));
    }
    return isAllowed;
  }

  *#covering(resourceType: ResourceType, name: string): Generator<Acl> {
    const at = (resource: string, prefixed: boolean) =>
      this.#byResource.get(placeOf({ resourceType, resource, prefixed }))?.values() ?? [];
    yield* at(EVERY, false);
    yield* at(name, false);
    for (let length = Math.min(name.length, MAX_RESOURCE_LENGTH); length > 0; length--)
      yield* at(name.slice(0, length), true);
  }
}

function placeOf({
  resourceType,
  prefixed,
  resource,
}: Pick<Acl, 'resourceType' | 'prefixed' | 'resource'>): string {
  return `${resourceType}${prefixed ? '^' : '='}${resource}`;
}
