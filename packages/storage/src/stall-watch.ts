const JOURNAL_STALL_MS = 2000;
/** Longer, since one sync of a segment can have hundreds of megabytes to write. */
const SEGMENT_STALL_MS = 10_000;

/** Tells a hung disk from a slow one, so that its broker stops claiming to be well. */
export class StallWatch {
  readonly #journal: { readonly stalledMs: number };
  readonly #files: { readonly finishedCount: number };
  #wasRefusedRoom = false;
  #finishedCount = 0;
  /** How long appends have waited for room with no segment write or sync ending. */
  #starvedMs = 0;

  constructor(journal: { readonly stalledMs: number }, files: { readonly finishedCount: number }) {
    this.#journal = journal;
    this.#files = files;
  }

  get isStalled(): boolean {
    return this.#journal.stalledMs >= JOURNAL_STALL_MS || this.#starvedMs >= SEGMENT_STALL_MS;
  }

  /** Whoever still waits asks for room again after each tick. */
  noteRefusal(): void {
    this.#wasRefusedRoom = true;
  }

  tick(intervalMs: number): void {
    const isStarved = this.#wasRefusedRoom && this.#files.finishedCount === this.#finishedCount;
    this.#starvedMs = isStarved ? this.#starvedMs + intervalMs : 0;
    this.#finishedCount = this.#files.finishedCount;
    this.#wasRefusedRoom = false;
  }
}
