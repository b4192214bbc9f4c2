import { Violation, type ViolationKind } from '../violation.js';
import type { Attempt, Commit, Outcome, SpellName } from './events.js';

export interface Spell extends SpellName {
  readonly startOffset: number;
  readonly grantedAtMs: number;
  /** The greatest commit that the coordinator has vouched for. */
  committed: number;
  /** Its commit with the highest sequence. */
  newest?: { readonly sequence: number; readonly firstSentAtMs: number };
  /** By key, its latest record in this spell. */
  readonly latest: Map<string | null, { readonly offset: number; isFinished: boolean }>;
}

/**
 * What a group has done with one partition, whose offsets run from 0 with no holes. A record is *finished* once any
 * member has handled it or given it up as a dead letter. Each method states a promise, and throws a `Violation` when
 * that is broken.
 */
export class PartitionLedger {
  readonly spells: Spell[] = [];
  readonly #name: string;
  #finishedBelow = 0;
  readonly #finishedAhead = new Set<number>();
  /** Finished, but never handled. */
  readonly #givenUp = new Set<number>();
  /** By key, the greatest offset that has been started. */
  readonly #furthest = new Map<string | null, number>();
  /** By consumer and key, the offset that is being handled. */
  readonly #running = new Map<string, number>();
  #observed = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** One epoch has one owner, who starts at or after every earlier owner's commits, and skips nothing. */
  granted({ memberId, partition, epoch }: SpellName, committed: number, atMs: number): void {
    const known = this.spells.find((spell) => spell.epoch === epoch);
    if (known?.memberId === memberId) return;
    if (known) this.#fail('two owners', `epoch ${epoch} was granted to ${known.memberId} and to ${memberId}`);
    this.#requireFinished(committed, `${memberId} was told to start at`);
    const start = { startOffset: committed, committed, grantedAtMs: atMs };
    this.spells.push({ memberId, partition, epoch, ...start, latest: new Map() });
    this.spells.sort((one, other) => one.epoch - other.epoch);
    this.#checkHandovers();
  }

  /**
   * No handler starts once a later owner has been told of its grant, or while the same consumer is handling that key.
   * Within a spell, a key's records start in order from the committed offset, each once the last is finished.
   */
  started(attempt: Attempt, atMs: number): void {
    const { memberId, offset, key } = attempt;
    const what = `${memberId} started offset ${offset}`;
    const spell = this.#spellOf(attempt) ?? this.#fail('two owners', `${what} without a grant`);
    const successor = this.#successor(spell, atMs);
    if (successor) this.#fail('two owners', `${what} after the partition had gone to ${successor.memberId}`);
    const running = this.#running.get(laneOf(attempt));
    if (running !== undefined) this.#fail('overlapped', `${what} while handling ${running}, of the same key`);
    if (offset < spell.startOffset)
      this.#fail('duplicated', `${what}, below the commit ${spell.startOffset}`);
    const last = spell.latest.get(key);
    if (last && (last.isFinished ? offset <= last.offset : offset !== last.offset)) {
      const state = last.isFinished ? 'finished' : 'unfinished';
      this.#fail('reordered', `${what} with offset ${last.offset} of the same key ${state}`);
    }
    this.#running.set(laneOf(attempt), offset);
    spell.latest.set(key, { offset, isFinished: false });
    this.#furthest.set(key, Math.max(offset, this.#furthest.get(key) ?? 0));
  }

  /** Across members, a record is first finished before any later record of its key starts. */
  ended(attempt: Attempt, outcome: Outcome): void {
    const { offset, key } = attempt;
    this.#running.delete(laneOf(attempt));
    if (outcome === 'failed') return;
    this.#spellOf(attempt)?.latest.set(key, { offset, isFinished: true });
    if (outcome === 'handled') this.#givenUp.delete(offset);
    if (offset < this.#finishedBelow || this.#finishedAhead.has(offset)) return;
    const furthest = this.#furthest.get(key) ?? offset;
    if (furthest > offset) {
      this.#fail(
        'reordered',
        `offset ${furthest} started before ${offset}, of the same key, was ever finished`,
      );
    }
    if (outcome === 'gave up') this.#givenUp.add(offset);
    this.#finishedAhead.add(offset);
    while (this.#finishedAhead.delete(this.#finishedBelow)) this.#finishedBelow++;
  }

  /** No member so much as asks to commit past a record that is not finished. */
  committing(commit: Commit, atMs: number): void {
    const { memberId, offset, sequence } = commit;
    this.#requireFinished(offset, `${memberId} asked to commit`);
    const spell = this.#spellOf(commit);
    if (spell && sequence > (spell.newest?.sequence ?? -1)) spell.newest = { sequence, firstSentAtMs: atMs };
  }

  /** A commit that takes effect was first sent before any later owner was told of its grant, and is never undone. */
  accepted(commit: Commit): void {
    const { memberId, offset } = commit;
    const what = `${memberId} committed ${offset}`;
    const spell = this.#spellOf(commit) ?? this.#fail('unfenced commit', `${what} without a grant`);
    // One that may have been overtaken succeeds without taking effect, so its success says nothing.
    if (spell.newest?.sequence !== commit.sequence) return;
    const successor = this.#successor(spell, spell.newest.firstSentAtMs);
    if (successor)
      this.#fail('unfenced commit', `${what} after the partition had gone to ${successor.memberId}`);
    if (offset < spell.committed) this.#fail('commit went backwards', `${what} after ${spell.committed}`);
    spell.committed = offset;
    this.#checkHandovers();
  }

  /** The least that the committed offset can be from now on. */
  get floor(): number {
    return Math.max(this.#observed, ...this.spells.map(({ committed }) => committed));
  }

  /** The committed offset, as told to someone who asked when `floor` had this value. */
  observed(offset: number, floor: number): void {
    if (offset < floor) this.#fail('commit went backwards', `the commit was ${floor}, and later ${offset}`);
    this.#requireFinished(offset, 'the group has committed');
    this.#observed = offset;
  }

  /** Once all is committed, each record has been handled or is in the dead-letter topic. */
  finish(deadLetters: ReadonlySet<number>): void {
    for (const offset of this.#givenUp) {
      if (!deadLetters.has(offset))
        this.#fail('lost', `offset ${offset} was never handled, and has no dead letter`);
    }
  }

  #checkHandovers(): void {
    for (const [index, { memberId, startOffset }] of this.spells.entries()) {
      const before = this.spells[index - 1];
      if (before && startOffset < before.committed) {
        this.#fail(
          'commit went backwards',
          `${before.memberId} left the commit at ${before.committed}, and ${memberId} was given ${startOffset}`,
        );
      }
    }
  }

  #requireFinished(offset: number, what: string): void {
    if (offset <= this.#finishedBelow) return;
    this.#fail('skipped', `${what} ${offset}, but offset ${this.#finishedBelow} is not finished`);
  }

  #spellOf({ memberId, epoch }: SpellName): Spell | undefined {
    return this.spells.findLast((spell) => spell.epoch === epoch && spell.memberId === memberId);
  }

  #successor(spell: Spell, beforeMs: number): Spell | undefined {
    return this.spells.find(({ epoch, grantedAtMs }) => epoch > spell.epoch && grantedAtMs < beforeMs);
  }

  #fail(kind: ViolationKind, problem: string): never {
    throw new Violation(kind, `${this.#name}: ${problem}.`);
  }
}

function laneOf({ consumer, key }: Attempt): string {
  return `${consumer} ${key}`;
}
