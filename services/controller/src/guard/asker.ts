import { TailraceError } from '@tailrace/errors';
import { Operation, quote, ResourceType } from '@tailrace/rpc';
import { type AccessView, EVERY, type Principal, type Right } from '@tailrace/security';

/** The rights that the controller's calls need, on one kind of resource. */
function rightsOn(resourceType: ResourceType) {
  const to =
    (operation: Operation) =>
    (resource = EVERY): Right => ({ operation, resourceType, resource });
  return {
    read: to(Operation.OPERATION_READ),
    write: to(Operation.OPERATION_WRITE),
    create: to(Operation.OPERATION_CREATE),
    delete: to(Operation.OPERATION_DELETE),
    alter: to(Operation.OPERATION_ALTER),
    describe: to(Operation.OPERATION_DESCRIBE),
    describeConfigs: to(Operation.OPERATION_DESCRIBE_CONFIGS),
    alterConfigs: to(Operation.OPERATION_ALTER_CONFIGS),
  };
}

export const TOPIC = rightsOn(ResourceType.RESOURCE_TYPE_TOPIC);
export const GROUP = rightsOn(ResourceType.RESOURCE_TYPE_GROUP);
export const TRANSACTION = rightsOn(ResourceType.RESOURCE_TYPE_TRANSACTIONAL_ID);
export const CLUSTER = rightsOn(ResourceType.RESOURCE_TYPE_CLUSTER);

/** Whom a call is for. Its rights are always the present ones. */
export class Asker {
  readonly principal: Principal;
  readonly #access: AccessView;

  constructor(principal: Principal, access: AccessView) {
    this.principal = principal;
    this.#access = access;
  }

  /** Anyone else may do and see everything. */
  get isUser(): boolean {
    return this.principal.kind === 'user';
  }

  hasPasswordAs(name: string): boolean {
    const isSelf = this.principal.kind === 'user' && this.principal.name === name;
    return isSelf && (this.#access.users.get(name)?.credentials.length ?? 0) > 0;
  }

  may(right: Right): boolean {
    return this.#access.allows(this.principal, right);
  }

  require(...rights: Right[]): void {
    if (this.principal.kind === 'user' && !this.#access.knows(this.principal))
      throw new TailraceError(
        'AUTHENTICATION_FAILED',
        `The user ${quote(this.principal.name)} has been deleted.`,
      );
    for (const right of rights) this.#access.require(this.principal, right);
  }
}
