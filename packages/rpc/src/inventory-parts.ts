import type { Inventory, OfferRecoveryRequest } from './generated/tailrace/v1/control.js';

/** Of each list. It keeps a part well within the 4 MiB that a controller without authentication takes in a request. */
const ITEMS_PER_PART = 500;

export type InventoryPart = Omit<OfferRecoveryRequest, 'broker'>;

export function splitInventory({ topics, partitions, access }: Inventory): InventoryPart[] {
  const lists = [topics, partitions, ...(access ? [access.users, access.acls, access.quotas] : [])];
  const count = Math.ceil(Math.max(1, ...lists.map((list) => list.length)) / ITEMS_PER_PART);
  return Array.from({ length: count }, (_, part) => {
    const share = <T>(list: T[]) => list.slice(part * ITEMS_PER_PART, (part + 1) * ITEMS_PER_PART);
    const inventory = {
      topics: share(topics),
      partitions: share(partitions),
      access: access && {
        ...access,
        users: share(access.users),
        acls: share(access.acls),
        quotas: share(access.quotas),
      },
    };
    return { inventory, part, hasMoreParts: part + 1 < count };
  });
}

export function joinInventory(parts: readonly Inventory[]): Inventory {
  const accesses = parts.flatMap(({ access }) => access ?? []);
  return {
    topics: parts.flatMap(({ topics }) => topics),
    partitions: parts.flatMap(({ partitions }) => partitions),
    access: accesses[0] && {
      ...accesses[0],
      users: accesses.flatMap(({ users }) => users),
      acls: accesses.flatMap(({ acls }) => acls),
      quotas: accesses.flatMap(({ quotas }) => quotas),
    },
  };
}
