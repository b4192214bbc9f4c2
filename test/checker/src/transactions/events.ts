/** The bank's topics must exist, be empty, and have no other writer. */
export const LEDGER = { topic: 'ledger', partitions: 3 };
/** It must be compacted. */
export const BALANCES = { topic: 'balances', partitions: 2 };
/** The clerks copy each entry of the ledger here. */
export const STATEMENTS = { topic: 'statements', partitions: 2 };
export const CLERKS_GROUP = 'clerks';

/** Between them they cover every partition of the ledger and of the statements. */
export const ACCOUNTS = [0, 1, 2, 3, 4, 5];

/** One record of a transfer. In the ledger it changes an account by the amount, and in the balances it sets one. */
export interface Entry {
  readonly transfer: string;
  /** The first entries of one transactional id's transfers all go to one partition of the ledger, which so orders them. */
  readonly index: number;
  readonly topic: string;
  readonly partition: number;
  readonly account: string;
  readonly amount: number;
}

/** An entry as it was read. */
export interface Sighting {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly entry: Entry;
}

/** With `aborted` the teller asked for it. `failed` and `fenced` are as certain. */
export type Outcome = 'committed' | 'aborted' | 'failed' | 'fenced' | 'unknown';

export type BankEvent =
  | { readonly type: 'opened'; readonly producer: string; readonly transactionalId: string }
  /** The producer has had a record acknowledged, so it has held its transactional id. */
  | { readonly type: 'written'; readonly producer: string }
  | {
      readonly type: 'begun';
      readonly producer: string;
      readonly transfer: string;
      readonly entries: readonly Entry[];
    }
  | { readonly type: 'committing'; readonly transfer: string }
  | { readonly type: 'ended'; readonly transfer: string; readonly outcome: Outcome };

export function statementPartitionOf({ account }: Entry): number {
  return Number(account) % STATEMENTS.partitions;
}

export function nameOf({ transfer, index }: Entry): string {
  return `entry ${index} of ${transfer}`;
}
