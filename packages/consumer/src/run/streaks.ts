/** Counts for one streak. Once a success has cut it they are sums over its pieces, and so only upper bounds. */
interface Tally {
  letterCount: number;
  untriedCount: number;
  isCut: boolean;
}

/** A record's place in its streak. It is `untried` until its first attempt has ended. */
export interface Link {
  state: 'untried' | 'tried' | 'letter';
  tally: Tally;
  before: Link | undefined;
  after: Link | undefined;
}

/**
 * Tells an outage from bad records. Records are linked in the order in which they began, and a success cuts the chain
 * at its own place. The order in which they end says nothing: bad records fail before their good neighbours have
 * finished or long after, and handlers from before an outage succeed in the middle of it.
 */
export class Streaks {
  readonly #maxLetters: number;
  /** Shared by the streaks that have not been counted by themselves, so that most never need to be. */
  readonly #common: Tally = { letterCount: 0, untriedCount: 0, isCut: true };
  #last: Link | undefined;

  constructor(maxLetters: number) {
    this.#maxLetters = maxLetters;
  }

  begin(): Link {
    const before = this.#last;
    const link: Link = { state: 'untried', tally: before?.tally ?? this.#common, before, after: undefined };
    if (before) before.after = link;
    link.tally.untriedCount++;
    this.#last = link;
    return link;
  }

  tried(link: Link): void {
    if (link.state !== 'untried') return;
    link.state = 'tried';
    link.tally.untriedCount--;
  }

  succeeded(link: Link): void {
    link.tally.isCut = true;
    if (link.before) link.before.after = undefined;
    if (link.after) link.after.before = undefined;
    if (link === this.#last) this.#last = undefined;
    link.before = undefined;
    link.after = undefined;
  }

  /** Counts the record as a letter if its streak has room. It is `undecided` while a first attempt may yet make some. */
  judge(link: Link): 'letter' | 'undecided' | 'outage' {
    if (link.tally.letterCount >= this.#maxLetters && link.tally.isCut) recount(link);
    const { tally } = link;
    if (tally.letterCount >= this.#maxLetters) return tally.untriedCount > 0 ? 'undecided' : 'outage';
    tally.letterCount++;
    link.state = 'letter';
    return 'letter';
  }
}

function recount(member: Link): void {
  const tally = { letterCount: 0, untriedCount: 0, isCut: false };
  let first = member;
  while (first.before) first = first.before;
  for (let link: Link | undefined = first; link; link = link.after) {
    link.tally = tally;
    if (link.state === 'letter') tally.letterCount++;
    if (link.state === 'untried') tally.untriedCount++;
  }
}
