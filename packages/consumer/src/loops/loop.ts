import type { GroupOffsets } from '@tailrace/producer';
import type { Position } from '@tailrace/rpc';
import type { Cursor } from '../assigned-topic.js';
import { PartitionRevokedError } from '../errors.js';
import type { Tenure } from '../group/tenure.js';
import { Handout } from './handout.js';
import { type Source, Tap, type TapOptions } from './tap.js';

export interface LoopOptions extends Pick<TapOptions, 'prepared' | 'signal' | 'commitsByItself'> {
  /** A stream takes records before the application has handled those before them. */
  readonly readsAhead: boolean;
}

/** A reader that the application drives: each time that it asks for more, it is done with what it had. */
export class Loop {
  readonly tap: Tap;
  readonly handout: Handout;
  readonly #source: Source;
  /** Until the application has read a stream to its end. */
  readsAhead: boolean;
  /** Whether the application commits, and is known to be done with all but what it has in hand. */
  readonly isManual: boolean;
  #hasGivenOffsets = false;

  constructor(source: Source, { readsAhead, ...options }: LoopOptions) {
    const maxIdleMs = source.group?.settings.maxIdleMs ?? Infinity;
    this.#source = source;
    this.readsAhead = readsAhead;
    this.isManual = !options.commitsByItself && !readsAhead;
    this.handout = new Handout(source.settings.platform.clock, () => this.tap.askedAt);
    this.tap = new Tap(source, { ...options, worker: this.handout, handoverMs: maxIdleMs, maxIdleMs });
  }

  /** The offset of the next record that the application will be given. */
  nextOffset(cursor: Cursor): number {
    const claim = this.tap.claims.find(cursor);
    return (claim && this.handout.firstUngivenOffset(claim)) ?? cursor.offset;
  }

  /** Past what is in hand, under the grants that it was read with. Undefined when nothing is. */
  offsetsInHand(): GroupOffsets | undefined {
    const member = this.#source.group?.member;
    const commits = new Map<Tenure, Position>();
    for (const cursor of this.handout.cursorsInHand) {
      const tenure = member?.tenures.get(cursor);
      if (!tenure) throw new PartitionRevokedError(cursor);
      commits.set(tenure, cursor.positionAt(this.nextOffset(cursor)));
    }
    if (commits.size === 0) return undefined;
    this.#hasGivenOffsets = true;
    return member?.committer.offsetsOf(commits);
  }

  end(): Promise<void> {
    if (this.tap.hasEnded) return Promise.resolve();
    const ended = this.tap.end();
    this.handout.end();
    // Nobody knows how many of its records were handled, so all since the last commit are read again.
    if (this.readsAhead || this.#hasGivenOffsets) this.#source.group?.rewindToCommits();
    // Only the group knows which of the application's transactions committed, and it tells a member that joins.
    if (this.#hasGivenOffsets) this.#source.group?.member?.leave();
    return ended;
  }
}
