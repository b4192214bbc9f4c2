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
import { AclTable } from './acl-table.js';
import { Decisions } from './decisions.js';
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
  readonly #decisions = new Decisions();
  readonly #watchers = new Set<() => void>();
  #acls = new AclTable();
  #decoySecret: string | undefined;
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

  /** For `decoyCredential`. Undefined while the cluster has never had a user. */
  get decoySecret(): string | undefined {
    return this.#decoySecret;
  }

  /** Rises with each change, so that decisions can be kept until then. */
  get version(): number {
    return this.#version;
  }

  /** Calls back after each change, until the function that it returns is called. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** A snapshot replaces all that came before. */
  apply(update: AccessUpdate | undefined, isSnapshot: boolean): void {
    if (!update && !isSnapshot) return;
    this.#version++;
    this.#decisions.clear();
    if (isSnapshot) {
      this.#users.clear();
      this.#quotas.clear();
      this.#acls = new AclTable();
      this.#decoySecret = undefined;
    }
    if (update) this.#takeUp(update);
    for (const watcher of this.#watchers) watcher();
  }

  #takeUp(update: AccessUpdate): void {
    this.#decoySecret = update.decoySecret ?? this.#decoySecret;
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
    return { users, removedUsers: [], acls, removedAcls: [], quotas, decoySecret: this.#decoySecret };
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
    if (!this.knows(principal)) return false;
    const { name } = principal;
    return (
      this.#decisions.get(name, operation, resourceType, resource) ??
      this.#decisions.keep(
        name,
        operation,
        resourceType,
        resource,
        this.#acls.allows(name, operation, resourceType, resource),
      )
    );
  }

  /** Whether it `allows` this on any resource of the type, existing or not. */
  allowsSome(principal: Principal, operation: Operation, resourceType: ResourceType): boolean {
    if (principal.kind !== 'user') return true;
    if (!this.knows(principal)) return false;
    const { name } = principal;
    return (
      this.#decisions.get(name, operation, resourceType, undefined) ??
      this.#decisions.keep(
        name,
        operation,
        resourceType,
        undefined,
        this.#acls.allowsSome(name, operation, resourceType),
      )
    );
  }

  /** Fails with `NOT_AUTHORIZED`, whose `field` is the kind of resource. */
  require(principal: Principal, right: Right): void {
    if (principal.kind === 'user' && !this.allows(principal, right))
      throw notAuthorized(principal.name, right);
  }
}

/** `target` stands in for a name that the user is not to learn. */
export function notAuthorized(user: string, right: Right, target = targetOf(right)): TailraceError {
  return new TailraceError(
    'NOT_AUTHORIZED',
    `The user ${quote(user)} lacks the right ${wordFor(Operation, right.operation)} on ${target}. ` +
      '`tailrace acl add` grants it.',
    { field: wordFor(ResourceType, right.resourceType) },
  );
}

function targetOf({ resourceType, resource }: Right): string {
  if (resourceType === ResourceType.RESOURCE_TYPE_CLUSTER) return 'the cluster';
  return `the ${wordFor(ResourceType, resourceType)} ${quote(resource)}`;
}

/** As `describe-configs` or `transactional-id`. */
export function wordFor(values: typeof Operation | typeof ResourceType, value: number): string {
  const [name = ''] = Object.entries(values).find(([, each]) => each === value) ?? [];
  return name
    .replace(/^(OPERATION|RESOURCE_TYPE)_/, '')
    .toLowerCase()
    .replaceAll('_', '-');
}
