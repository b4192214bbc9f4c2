import type { Cursor } from '../assigned-topic.js';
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

  constructor(source: Source, { readsAhead, ...options }: LoopOptions) {
    const maxIdleMs = source.group?.settings.maxIdleMs ?? Infinity;
    this.#source = source;
    this.readsAhead = readsAhead;
    this.handout = new Handout(source.settings.platform.clock, () => this.tap.askedAt);
    this.tap = new Tap(source, { ...options, worker: this.handout, handoverMs: maxIdleMs, maxIdleMs });
  }

  /** The offset of the next record that the application will be given. */
  nextOffset(cursor: Cursor): number {
    const claim = this.tap.claims.find(cursor);
    return (claim && this.handout.firstUngivenOffset(claim)) ?? cursor.offset;
  }

  end(): Promise<void> {
    if (this.tap.hasEnded) return Promise.resolve();
    const ended = this.tap.end();
    this.handout.end();
    // Nobody knows how many of its records were handled, so all since the last commit are read again.
    if (this.readsAhead) this.#source.group?.rewindToCommits();
    return ended;
  }
}
