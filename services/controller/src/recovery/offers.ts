import { TailraceError } from '@tailrace/errors';
import {
  checkPartitionCount,
  checkTopicName,
  type Inventory,
  type InventoryPart,
  joinInventory,
  type RegisterRequest,
} from '@tailrace/rpc';

/** A broker repeats its offer twice a second, so one that has not for this long has stopped. */
const OFFER_LIFETIME_MS = 5_000;
const MAX_OFFERS = 1_000;
/** Over twice as many as the largest cluster's inventory takes. */
const MAX_PARTS = 1_000;

export interface Offer {
  readonly broker: RegisterRequest;
  readonly inventory: Inventory | undefined;
}

interface Waiting extends Offer {
  /** Of an inventory that is still arriving. */
  readonly parts: readonly Inventory[];
  readonly atMs: number;
}

/** The brokers that are waiting for recovery. An inventory stays true while they wait, as they hear nothing new. */
export class Offers {
  /** By data directory, since brokers of two clusters may share an id. */
  readonly #offers = new Map<string, Waiting>();

  /** A part that comes out of turn is left out, and so the inventory is asked for again. */
  add(broker: RegisterRequest, { inventory, part = 0, hasMoreParts }: InventoryPart, nowMs: number): Offer {
    if (inventory) checkInventory(inventory);
    if (part >= MAX_PARTS)
      throw new TailraceError('INVALID_ARGUMENT', `An inventory has at most ${MAX_PARTS} parts.`);
    const waitingCount = this.current(nowMs).length;
    const last = this.#offers.get(broker.directoryId);
    if (!last && waitingCount >= MAX_OFFERS) {
      throw new TailraceError('UNAVAILABLE', `${MAX_OFFERS} brokers are already waiting for recovery.`);
    }
    const kept = last?.broker.runId === broker.runId ? last : { inventory: undefined, parts: [] };
    let offer: Waiting = { ...kept, broker, atMs: nowMs };
    if (inventory && (part === 0 || part === kept.parts.length)) {
      const parts = [...kept.parts.slice(0, part), inventory];
      offer = hasMoreParts ? { ...offer, parts } : { ...offer, parts: [], inventory: joinInventory(parts) };
    }
    this.#offers.set(broker.directoryId, offer);
    return offer;
  }

  /** In order of broker id. */
  current(nowMs: number): Offer[] {
    for (const [key, { atMs }] of this.#offers)
      if (nowMs - atMs > OFFER_LIFETIME_MS) this.#offers.delete(key);
    return [...this.#offers.values()].sort((a, b) => a.broker.brokerId - b.broker.brokerId);
  }

  clear(): void {
    this.#offers.clear();
  }
}

function checkInventory({ topics }: Inventory): void {
  for (const { topic } of topics) {
    if (!topic || !/^[0-9a-f]{32}$/.test(topic.id)) {
      throw new TailraceError('INVALID_ARGUMENT', 'Each topic of an inventory needs an id of 32 hex digits.');
    }
    checkTopicName(topic.name);
    checkPartitionCount(topic.partitionCount);
  }
}
