import { leaderOf, type Router, worthRetrying } from '@tailrace/connection';
import { type Clock, sleep } from '@tailrace/platform';
import { DataCalls } from '@tailrace/rpc';
import type { Cursor } from './assigned-topic.js';
import type { CorruptDataError } from './errors.js';

/** Before each new read of one damaged place. Together they outlast a change of leader. */
const PAUSES_MS = [0, 50, 100, 200, 400, 800, 1000, 1000];

/** Reports damaged batches to their leaders, which can hand the partition over to a replica with a sound copy. */
export class Repairs {
  readonly #router: Router;
  readonly #clock: Clock;
  readonly #tries = new Map<Cursor, { readonly offset: number; readonly count: number }>();

  constructor(router: Router, clock: Clock) {
    this.#router = router;
    this.#clock = clock;
  }

  /** Resolves when the place is worth reading again, and otherwise fails with `damage`. */
  async request(cursor: Cursor, damage: CorruptDataError, signal: AbortSignal): Promise<void> {
    const { offset } = cursor;
    const earlier = this.#tries.get(cursor);
    const count = earlier?.offset === offset ? earlier.count : 0;
    this.#tries.set(cursor, { offset, count: count + 1 });
    const pauseMs = PAUSES_MS[count];
    if (pauseMs === undefined || !(await this.#verify(cursor))) throw damage;
    await sleep(this.#clock, pauseMs, signal);
  }

  async #verify({ assigned, topic, partition, offset }: Cursor): Promise<boolean> {
    try {
      const { leader, leaderEpoch } = leaderOf(assigned.routes, partition);
      const request = { topicId: assigned.routes.id, topic, partition, leaderEpoch, offset };
      return (await this.#router.callLeader(leader, [request], DataCalls.verify, request)).retry;
    } catch (error) {
      // A leader that has stepped down or gone may have a successor.
      return worthRetrying(error);
    }
  }
}
