import { TailraceError } from '@tailrace/errors';
import {
  type AccessUpdate,
  Operation,
  type Quota,
  type QuotaSubject,
  quote,
  ResourceType,
  type User,
} from '@tailrace/rpc';
import { AclTable, EVERY } from './acl-table.js';
import type { Principal, UserPrincipal } from './principal.js';

/** Something that a principal may or may not do. */
export interface Right {
  readonly operation: Operation;
  readonly resourceType: ResourceType;
  /** `EVERY` for the cluster. */
  readonly resource: string;
}

export function keyOfSubject({ user, clientId }: QuotaSubject = {}): string {
  return JSON.stringify([user ?? null, clientId ?? null]);
}

/** A cluster's users, ACLs and quotas, as built up from updates. Every front end's decisions are made here. */
export class AccessView {
  readonly #users = new Map<string, User>();
  readonly #quotas = new Map<string, Quota>();
  #acls = new AclTable();
  #version = 0;

  get users(): ReadonlyMap<string, User> {
    return this.#users;
  }

  /** By `keyOfSubject`. */
  get quotas(): ReadonlyMap<string, Quota> {
    return this.#quotas;
  }

  get acls(): Pick<AclTable, 'size' | 'has' | typeof Symbol.iterator> {
    return this.#acls;
  }

  /** Rises with each change, so that decisions can be kept until then. */
  get version(): number {
    return this.#version;
  }

  /** A snapshot replaces all that came before. */
  apply(update: AccessUpdate | undefined, isSnapshot: boolean): void {
    if (update || isSnapshot) this.#version++;
    if (isSnapshot) {
      this.#users.clear();
      this.#quotas.clear();
      this.#acls = new AclTable();
    }
    if (!update) return;
    for (const name of update.removedUsers) this.#users.delete(name);
    for (const acl of update.removedAcls) this.#acls.delete(acl);
    for (const user of update.users) this.#users.set(user.name, user);
    for (const acl of update.acls) this.#acls.add(acl);
    for (const quota of update.quotas) {
      const key = keyOfSubject(quota.subject);
      if ((quota.inBytesPerSecond ?? quota.outBytesPerSecond) === undefined) this.#quotas.delete(key);
      else this.#quotas.set(key, quota);
    }
  }

  /** All that it holds, keys included. */
  snapshot(): AccessUpdate {
    const [users, acls, quotas] = [[...this.#users.values()], [...this.#acls], [...this.#quotas.values()]];
    return { users, removedUsers: [], acls, removedAcls: [], quotas };
  }

  userNamed(name: string): UserPrincipal | undefined {
    const user = this.#users.get(name);
    return user && { kind: 'user', name, id: user.id };
  }

  /** False once a user has been removed, even if another has taken the name. */
  knows(principal: Principal): boolean {
    return principal.kind !== 'user' || this.#users.get(principal.name)?.id === principal.id;
  }

  allows(principal: Principal, { operation, resourceType, resource }: Right): boolean {
    if (principal.kind !== 'user') return true;
    return this.knows(principal) && this.#acls.allows(principal.name, operation, resourceType, resource);
  }

  /** Fails with `NOT_AUTHORIZED`, whose `field` is the kind of resource. */
  require(principal: Principal, right: Right): void {
    if (principal.kind !== 'user' || this.allows(principal, right)) return;
    const kind = wordFor(ResourceType, right.resourceType);
    const target =
      right.resource === EVERY && kind === 'cluster' ? 'the cluster' : `the ${kind} ${quote(right.resource)}`;
    throw new TailraceError(
      'NOT_AUTHORIZED',
      `The user ${quote(principal.name)} lacks the right ${wordFor(Operation, right.operation)} on ${target}. ` +
        '`tailrace acl add` grants it.',
      { field: kind },
    );
  }
}

/** As `describe-configs` or `transactional-id`. */
export function wordFor(values: typeof Operation | typeof ResourceType, value: number): string {
  const [name = ''] = Object.entries(values).find(([, each]) => each === value) ?? [];
  return name
    .replace(/^(OPERATION|RESOURCE_TYPE)_/, '')
    .toLowerCase()
    .replaceAll('_', '-');
}
