import { Violation } from '../violation.js';
import {
  BALANCES,
  type BankEvent,
  type Entry,
  LEDGER,
  nameOf,
  type Outcome,
  type Sighting,
  STATEMENTS,
} from './events.js';

/** Transfers by how they ended. A teller that died before its commit abandoned the transfer. */
export type TransferCounts = Record<
  Exclude<Outcome, 'unknown'> | 'abandoned' | 'unknown, committed' | 'unknown, aborted',
  number
>;

/** What one reader was given of one partition, from an offset on. */
export interface Pass {
  readonly topic: string;
  readonly partition: number;
  readonly fromOffset: number;
  readonly seen: Sighting[];
}

interface Holder {
  readonly name: string;
  readonly transactionalId: string;
  /** Those that had held the id before this one was made. */
  readonly predecessors: readonly Holder[];
  hasWritten: boolean;
  isFenced: boolean;
}

interface Transfer {
  readonly name: string;
  readonly holder: Holder;
  readonly entries: readonly Entry[];
  isCommitting: boolean;
  /** Its producer was fenced before it asked to commit. */
  isZombie: boolean;
  outcome: Outcome | undefined;
  firstSighting: Sighting | undefined;
}

/** What tellers did and readers of committed data saw. Each method throws a `Violation` when a promise is broken. */
export class BankHistory {
  readonly #holders = new Map<string, Holder>();
  readonly #transfers = new Map<string, Transfer>();
  readonly #passes: Pass[] = [];

  /** Takes the events in the order in which they happened. */
  apply(event: BankEvent): void {
    if (event.type === 'opened') this.#open(event.producer, event.transactionalId);
    else if (event.type === 'written') this.#written(this.#holders.get(event.producer) as Holder);
    else if (event.type === 'begun') this.#begin(event.producer, event.transfer, event.entries);
    else {
      const transfer = this.#transfers.get(event.transfer) as Transfer;
      if (event.type === 'committing') {
        transfer.isCommitting = true;
        transfer.isZombie = transfer.holder.isFenced;
      } else {
        transfer.outcome = event.outcome;
        if (event.outcome === 'fenced') transfer.holder.isFenced = true;
        if (transfer.firstSighting) this.#see(transfer.firstSighting);
      }
    }
  }

  startPass(topic: string, partition: number, fromOffset: number): Pass {
    const pass = { topic, partition, fromOffset, seen: [] };
    this.#passes.push(pass);
    return pass;
  }

  read(pass: Pass, sighting: Sighting): void {
    this.#see(sighting);
    pass.seen.push(sighting);
  }

  /** Takes all that the three topics hold once nothing is open, each partition in order. */
  finish(all: readonly Sighting[]): TransferCounts {
    for (const sighting of all) this.#see(sighting);
    const [ledger, balances, statements] = [LEDGER, BALANCES, STATEMENTS].map(({ topic }) =>
      once(all.filter((sighting) => sighting.topic === topic)),
    ) as [Entries, Entries, Entries];
    const committed = this.#checkLedger(ledger);
    checkFencing(committed);
    checkBalances(committed, balances);
    checkTotal(LEDGER.topic, [...ledger.values()]);
    checkTotal(BALANCES.topic, [...latestByAccount(balances).values()]);
    checkStatements(ledger, statements);
    const logs = groupBy(all, partitionOf);
    for (const pass of this.#passes) checkPass(pass, logs.get(partitionOf(pass)) ?? []);
    return this.#count();
  }

  #open(name: string, transactionalId: string): void {
    const predecessors = [...this.#holders.values()].filter(
      (other) => other.transactionalId === transactionalId && other.hasWritten && !other.isFenced,
    );
    this.#holders.set(name, { name, transactionalId, predecessors, hasWritten: false, isFenced: false });
  }

  #written(holder: Holder): void {
    holder.hasWritten = true;
    for (const predecessor of holder.predecessors) predecessor.isFenced = true;
  }

  #begin(producer: string, name: string, entries: readonly Entry[]): void {
    this.#transfers.set(name, {
      name,
      holder: this.#holders.get(producer) as Holder,
      entries,
      isCommitting: false,
      isZombie: false,
      outcome: undefined,
      firstSighting: undefined,
    });
  }

  #see(sighting: Sighting): void {
    const transfer = this.#transfers.get(sighting.entry.transfer);
    if (!transfer) throw new Violation('phantom', `${describe(sighting)} was never sent.`);
    transfer.firstSighting ??= sighting;
    const { isCommitting, isZombie, outcome = 'unknown' } = transfer;
    if (isZombie) throw new Violation('unfenced commit', `${describe(sighting)} is a fenced producer's.`);
    if (outcome !== 'committed' && outcome !== 'unknown') {
      throw new Violation(
        'aborted read',
        `${describe(sighting)} was read, and its teller was told: ${outcome}.`,
      );
    }
    if (!isCommitting) {
      throw new Violation(
        'aborted read',
        `${describe(sighting)} was read, and nobody had asked to commit it.`,
      );
    }
  }

  /** A transfer that is reported committed, or that anyone has seen any of, must be whole. Gives those in order. */
  #checkLedger(ledger: Entries): Transfer[] {
    const committed = [...this.#transfers.values()].filter(
      ({ outcome, firstSighting }) => outcome === 'committed' || firstSighting,
    );
    for (const { name, entries, firstSighting } of committed) {
      const missing = entries.find((entry) => entry.topic === LEDGER.topic && !ledger.has(nameOf(entry)));
      if (!missing) continue;
      if (!firstSighting) throw new Violation('lost', `${name} committed, and none of it can be read.`);
      throw new Violation('torn', `${describe(firstSighting)} was read, but ${nameOf(missing)} is missing.`);
    }
    const place = ({ entries }: Transfer) => ledger.get(nameOf(entries[0] as Entry))?.offset as number;
    return committed.sort((one, other) => place(one) - place(other));
  }

  #count(): TransferCounts {
    const counts = {
      committed: 0,
      aborted: 0,
      failed: 0,
      fenced: 0,
      abandoned: 0,
      'unknown, committed': 0,
      'unknown, aborted': 0,
    };
    for (const { outcome, isCommitting, firstSighting } of this.#transfers.values()) {
      if (outcome && outcome !== 'unknown') counts[outcome]++;
      else if (isCommitting) counts[firstSighting ? 'unknown, committed' : 'unknown, aborted']++;
      else counts.abandoned++;
    }
    return counts;
  }
}

/** By the name of each entry, in the order of reading. */
type Entries = ReadonlyMap<string, Sighting>;

function once(sightings: readonly Sighting[]): Entries {
  const entries = new Map<string, Sighting>();
  for (const sighting of sightings) {
    const first = entries.get(nameOf(sighting.entry));
    if (first) throw new Violation('duplicated', `${describe(sighting)} is also at offset ${first.offset}.`);
    entries.set(nameOf(sighting.entry), sighting);
  }
  return entries;
}

/** Once another producer has committed under a transactional id, the one before commits no more. */
function checkFencing(committed: readonly Transfer[]): void {
  const latest = new Map<string, Holder>();
  const replaced = new Set<Holder>();
  for (const { name, holder } of committed) {
    const last = latest.get(holder.transactionalId);
    if (replaced.has(holder)) {
      throw new Violation('unfenced commit', `${name} committed after a transfer of ${last?.name}.`);
    }
    if (last && last !== holder) replaced.add(last);
    latest.set(holder.transactionalId, holder);
  }
}

/** Whatever compaction has removed, each account stands as its last committed transfer left it. */
function checkBalances(committed: readonly Transfer[], balances: Entries): void {
  const written = committed.flatMap(({ entries }) => entries).filter(({ topic }) => topic === BALANCES.topic);
  const latest = latestByAccount(balances);
  for (const [account, entry] of new Map(written.map((each) => [each.account, each]))) {
    const found = latest.get(account);
    if (found && nameOf(found.entry) === nameOf(entry)) continue;
    const actual = found ? describe(found) : 'nothing';
    throw new Violation('torn', `the balance of ${account} should be ${nameOf(entry)}, and is ${actual}.`);
  }
}

function checkTotal(topic: string, sightings: readonly Sighting[]): void {
  const total = sightings.reduce((sum, { entry }) => sum + entry.amount, 0);
  if (total !== 0) throw new Violation('wrong total', `${topic} adds up to ${total}.`);
}

/** Each account's statement is its part of the ledger, in order. */
function checkStatements(ledger: Entries, statements: Entries): void {
  for (const [name, sighting] of ledger) {
    if (!statements.has(name)) throw new Violation('skipped', `${describe(sighting)} is in no statement.`);
  }
  const reached = new Map<string, number>();
  for (const [name, sighting] of statements) {
    const offset = ledger.get(name)?.offset;
    if (offset === undefined) throw new Violation('phantom', `${describe(sighting)} is not in the ledger.`);
    if (offset < (reached.get(sighting.entry.account) ?? 0)) {
      throw new Violation('reordered', `${describe(sighting)} follows a later entry of its account.`);
    }
    reached.set(sighting.entry.account, offset);
  }
}

/** A reader was given all that is there now. It may have been given more only where compaction has been since. */
function checkPass({ topic, fromOffset, seen }: Pass, log: readonly Sighting[]): void {
  const given = new Map<number, Sighting>();
  let endOffset = fromOffset;
  for (const sighting of seen) {
    if (sighting.offset < endOffset)
      throw new Violation('reordered', `${describe(sighting)} was read out of turn.`);
    given.set(sighting.offset, sighting);
    endOffset = sighting.offset + 1;
  }
  for (const stored of log.filter(({ offset }) => offset >= fromOffset && offset < endOffset)) {
    const sighting = given.get(stored.offset);
    given.delete(stored.offset);
    if (sighting && nameOf(sighting.entry) === nameOf(stored.entry)) continue;
    // Another replica may have compacted further.
    if (!sighting && topic === BALANCES.topic && isSuperseded(stored, log)) continue;
    throw new Violation('skipped', `a reader from offset ${fromOffset} was not given ${describe(stored)}.`);
  }
  const [gone] = given.values();
  if (gone && topic !== BALANCES.topic)
    throw new Violation('lost', `${describe(gone)} was read, and is gone.`);
}

function isSuperseded({ offset, entry }: Sighting, log: readonly Sighting[]): boolean {
  return log.some((other) => other.offset > offset && other.entry.account === entry.account);
}

function latestByAccount(entries: Entries): Entries {
  return new Map([...entries.values()].map((sighting) => [sighting.entry.account, sighting]));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map(items.map((item) => [keyOf(item), [] as T[]]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}

function partitionOf({ topic, partition }: Pass | Sighting): string {
  return `${topic}/${partition}`;
}

function describe(sighting: Sighting): string {
  return `${nameOf(sighting.entry)} at ${partitionOf(sighting)} offset ${sighting.offset}`;
}
