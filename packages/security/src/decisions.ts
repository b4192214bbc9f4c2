import type { Operation, ResourceType } from '@tailrace/rpc';
import { MAX_RESOURCE_LENGTH } from './acl-table.js';

export const MAX_DECISIONS = 20_000;
/** Above the number of every operation. */
const OPERATION_COUNT = 16;

/** Undefined stands for any resource of a type. */
type Resource = string | undefined;

/** Decisions that have been made, found without building a key. When it is full it starts afresh. */
export class Decisions {
  /** By user, by type and operation, and by resource. */
  readonly #byUser = new Map<string, Map<Resource, boolean>[]>();
  #count = 0;

  get(user: string, operation: Operation, type: ResourceType, resource: Resource): boolean | undefined {
    return this.#byUser.get(user)?.[type * OPERATION_COUNT + operation]?.get(resource);
  }

  /** Gives the decision back. */
  keep(
    user: string,
    operation: Operation,
    type: ResourceType,
    resource: Resource,
    isAllowed: boolean,
  ): boolean {
    if (resource !== undefined && resource.length > MAX_RESOURCE_LENGTH) return isAllowed;
    if (this.#count === MAX_DECISIONS) this.clear();
    this.#count++;
    const kinds = this.#byUser.get(user) ?? [];
    const index = type * OPERATION_COUNT + operation;
    kinds[index] = (kinds[index] ?? new Map<Resource, boolean>()).set(resource, isAllowed);
    this.#byUser.set(user, kinds);
    return isAllowed;
  }

  clear(): void {
    this.#byUser.clear();
    this.#count = 0;
  }
}
