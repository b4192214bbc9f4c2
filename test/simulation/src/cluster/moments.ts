import type { World } from '../world.js';

export type Moment =
  | 'acknowledgement'
  | 'election'
  | 'in-sync set grows'
  | 'in-sync set shrinks'
  | 'grant'
  | 'commit sent'
  | 'commit accepted'
  | 'transfer committing'
  | 'transfer committed'
  | 'enlistment sent'
  | 'marker sent';

/** Lets a fault wait for a dangerous moment. */
export class Moments {
  readonly #world: World;
  readonly #waiting = new Map<Moment, (() => void)[]>();

  constructor(world: World) {
    this.#world = world;
  }

  happen(moment: Moment): void {
    for (const wake of this.#waiting.get(moment)?.splice(0) ?? []) wake();
  }

  /** Resolves at the moment, or when it has not come in time. */
  next(moment: Moment, timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.set(moment, [...(this.#waiting.get(moment) ?? []), resolve]);
      void this.#world.hold(timeoutMs).then(resolve);
    });
  }
}
