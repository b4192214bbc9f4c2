import {
  type OffsetsOutcome,
  type PartitionOffsets,
  type Router,
  routeOf,
  tryOffsets,
} from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Position } from '@tailrace/rpc';
import { type Cursor, UNPLACED } from './assigned-topic.js';
import { type SeekTarget, timestampOf } from './options.js';

export interface Placing {
  readonly from: SeekTarget;
  offsetOf(target: SeekTarget, offsets: PartitionOffsets): number;
  /** The cursor gets its place only once this has resolved. */
  beforePlacing(cursor: Cursor, position: Position, target: SeekTarget): Promise<void> | undefined;
}

interface Group {
  readonly cursors: Cursor[];
  readonly outcomes: Promise<OffsetsOutcome[]>;
}

/** Gives cursors their first offsets. Each leader is asked apart, so one that is away holds up only its own. */
export class Placer {
  readonly #router: Router;
  readonly #placing: Placing;
  readonly #attempts = new Map<Cursor, Promise<void>>();
  /** By leader, the cursors that will share a request. */
  readonly #gathering = new Map<string | undefined, Group>();

  constructor(router: Router, placing: Placing) {
    this.#router = router;
    this.#placing = placing;
  }

  /** One attempt, shared with other callers. It leaves alone a cursor that has a place by then. */
  tryPlace(cursor: Cursor): Promise<void> {
    if (cursor.offset !== UNPLACED) return Promise.resolve();
    const attempt =
      this.#attempts.get(cursor) ?? this.#place(cursor).finally(() => this.#attempts.delete(cursor));
    this.#attempts.set(cursor, attempt);
    return attempt;
  }

  async #place(cursor: Cursor): Promise<void> {
    const { assigned, partition } = cursor;
    assigned.catchUp(this.#router);
    const { cursors, outcomes } = this.#groupFor(routeOf(assigned.routes, partition).leader);
    const index = cursors.push(cursor) - 1;
    const outcome = (await outcomes)[index] as OffsetsOutcome;
    // The look-up goes by name, which may now mean another topic.
    assigned.catchUp(this.#router);
    if (cursor.offset !== UNPLACED) return;
    if (outcome instanceof TailraceError) throw outcome;
    const target = this.#targetOf(cursor);
    const position = {
      offset: this.#placing.offsetOf(target, outcome),
      lastEpoch: { min: 0, max: outcome.leaderEpoch },
    };
    await this.#placing.beforePlacing(cursor, position, target);
    if (cursor.offset === UNPLACED) cursor.moveTo(position);
  }

  #targetOf(cursor: Cursor): SeekTarget {
    return cursor.from ?? this.#placing.from;
  }

  #groupFor(leader: string | undefined): Group {
    const gathering = this.#gathering.get(leader);
    if (gathering) return gathering;
    const cursors: Cursor[] = [];
    const outcomes = Promise.resolve().then(() => {
      this.#gathering.delete(leader);
      return tryOffsets(
        this.#router,
        cursors.map((cursor) => {
          const { topic, partition } = cursor;
          const target = this.#targetOf(cursor);
          return { topic, partition, timestamp: timestampOf(target), startOnly: target === 'earliest' };
        }),
      );
    });
    const group = { cursors, outcomes };
    this.#gathering.set(leader, group);
    return group;
  }
}
