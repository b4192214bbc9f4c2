import { setTimeout } from 'node:timers/promises';

/** Stands in for a payment provider. What a charge does depends on the card. */
export class Payments {
  /** @type {Map<string, number>} */
  #charges = new Map();
  /** @type {Set<string>} */
  #tried = new Set();

  get totalCents() {
    return [...this.#charges.values()].reduce((sum, cents) => sum + cents, 0);
  }

  /**
   * Tells whether the card was accepted. An order is charged once however often this is called, which matters because
   * a record can be handled more than once.
   * @param {string} orderId
   * @param {{ cents: number, card: string }} payment
   * @param {AbortSignal} signal
   */
  async charge(orderId, { cents, card }, signal) {
    await setTimeout(20, undefined, { signal });
    const isFirstTry = !this.#tried.has(orderId);
    this.#tried.add(orderId);
    if (card === 'flaky' && isFirstTry) throw new Error('The provider is busy.');
    if (card === 'foreign') throw new Error('The provider does not know this kind of card.');
    if (card === 'empty') return false;
    this.#charges.set(orderId, cents);
    return true;
  }
}
