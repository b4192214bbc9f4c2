import { TailraceError } from '@tailrace/errors';
import { advanceSerial } from '@tailrace/records';
import {
  TransactionOutcome as Outcome,
  quote,
  TransactionState as State,
  StoredTransaction,
  type TransactionalProducer,
  type TransactionEndRequest,
  type TransactionEndResponse,
  type TransactionEnlistRequest,
  type TransactionEnlistResponse,
  type TransactionInitRequest,
  type TransactionInitResponse,
} from '@tailrace/rpc';
import type { Decision } from '../machines/state-log.js';
import { checkParticipantCount } from './limits.js';
import { commits, isEnding, isOpen, type Transaction, type TransactionRecord } from './state.js';

/** Only markers carry this epoch. The producer goes on under a new id. */
const LAST_EPOCH = 2 ** 15 - 1;

/** What a decision needs of the world. */
export interface Surroundings {
  readonly nowMs: number;
  readonly metadataVersion: number;
  mintProducerId(): number;
}

type Decided<Reply> = Decision<TransactionRecord, Reply>;
type Epoch = Pick<TransactionalProducer, 'producerId' | 'epoch'>;

export function init(
  transaction: Transaction | undefined,
  { transactionalId: id, timeoutMs, instance, current }: TransactionInitRequest,
  world: Surroundings,
): Decided<TransactionInitResponse> {
  const give = (head: StoredTransaction) => ({
    records: head === transaction?.head ? [] : [putHead(id, head, world)],
    reply: { producer: producerOf(id, head) },
  });
  const empty = { state: State.TRANSACTION_STATE_EMPTY, startedMs: -1 };
  if (!transaction) {
    const producerId = world.mintProducerId();
    return give(StoredTransaction.create({ ...empty, producerId, instance, timeoutMs }));
  }

  const { head } = transaction;
  if (instance && instance === head.replacedInstance) throw fenced(id);
  if (instance && instance === head.instance) return give(head);
  // A Kafka client asks again, or takes up the epoch that followed its timeout.
  if (!instance && current && isSame(current, head.previous))
    return give(head.state === State.TRANSACTION_STATE_ABORTED ? { ...head, ...empty, timeoutMs } : head);
  if (current && !isSame(current, head)) throw fenced(id);
  checkNotEnding(transaction);
  const next = withNextEpoch(head, Outcome.TRANSACTION_OUTCOME_ABORTED, world);
  return give({
    ...next,
    ...(!isOpen(head) && empty),
    instance,
    replacedInstance: head.instance,
    timeoutMs,
    previous: current && next.previous,
  });
}

export function enlist(
  transaction: Transaction,
  producer: Epoch,
  request: TransactionEnlistRequest,
  world: Surroundings,
): Decided<TransactionEnlistResponse> {
  const { id, head, participants } = transaction;
  if (!isSame(producer, head)) throw fenced(id);
  checkNotEnding(transaction);
  const { partitions, groups } = participants.lacking(request);
  const addedCount = partitions.length + groups.length;
  if (addedCount === 0 && isOpen(head)) return { records: [], reply: { serial: head.serial } };
  if (request.onlyChecks)
    throw invalidState(`${quote(id)} has no open transaction to which this partition or group was added.`);
  checkParticipantCount(id, participants.count + addedCount);

  const metadataVersion = Math.max(request.metadataVersion ?? 0, world.metadataVersion);
  const added = {
    id,
    part: participants.enlistments.size + 1,
    enlistment: { partitions, groups, metadataVersion },
  };
  if (isOpen(head)) return { records: [added], reply: { serial: head.serial } };
  const serial = advanceSerial(head.serial, 1);
  const opened = { ...head, state: State.TRANSACTION_STATE_OPEN, serial, startedMs: world.nowMs };
  return { records: [putHead(id, opened, world), added], reply: { serial } };
}

export function end(
  transaction: Transaction,
  producer: Epoch,
  { commit, keepsEpoch }: TransactionEndRequest,
  world: Surroundings,
): Decided<TransactionEndResponse> {
  const { id, head } = transaction;
  const give = (outcome: Outcome, next: StoredTransaction) => ({
    records: next === head ? [] : [putHead(id, next, world)],
    reply: { outcome, next: producerOf(id, next) },
  });
  if (head.previous && isSame(producer, head.previous)) return give(head.previous.outcome, head);
  if (!isSame(producer, head)) throw fenced(id);

  const outcome = outcomeOf(commit);
  if (isOpen(head))
    return give(
      outcome,
      keepsEpoch ? ending(head, outcome, head.epoch) : withNextEpoch(head, outcome, world),
    );
  // Where transactions share an epoch, this can only be taken for a repeat.
  if (keepsEpoch && head.state !== State.TRANSACTION_STATE_EMPTY) return give(outcomeOf(commits(head)), head);
  checkNotEnding(transaction);
  if (commit || keepsEpoch) throw invalidState(`${quote(id)} has no open transaction to end.`);
  // Its first batch may still be on its way.
  const aborted = { state: State.TRANSACTION_STATE_ABORTED, startedMs: world.nowMs };
  return give(outcome, { ...withNextEpoch(head, outcome, world), ...aborted });
}

/** Aborts the open transaction, if there is one, without its producer. */
export function abandon({ id, head }: Transaction, why: Outcome, world: Surroundings): TransactionRecord[] {
  return isOpen(head) ? [putHead(id, withNextEpoch(head, why, world), world)] : [];
}

/** All of the transaction's markers have committed. */
export function complete({ id, head, participants }: Transaction, world: Surroundings): TransactionRecord[] {
  const parts = Array.from(participants.enlistments.keys(), (part) => ({ id, part, enlistment: undefined }));
  return [putHead(id, { ...head, state: completedState(head) }, world), ...parts];
}

export function completedState(head: StoredTransaction): State {
  return commits(head) ? State.TRANSACTION_STATE_COMMITTED : State.TRANSACTION_STATE_ABORTED;
}

export function producerOf(transactionalId: string, { producerId, epoch }: Epoch): TransactionalProducer {
  return { transactionalId, producerId, epoch };
}

export function checkNotEnding({ id, head }: Transaction): void {
  if (!isEnding(head)) return;
  throw new TailraceError(
    'TRANSACTION_ENDING',
    `The last transaction of ${quote(id)} is still ending. \`tailrace txn describe\` shows which partitions it waits for.`,
  );
}

/** Retires the epoch, and begins to end its transaction if that is open. */
function withNextEpoch(head: StoredTransaction, outcome: Outcome, world: Surroundings): StoredTransaction {
  const { producerId, epoch } = head;
  return {
    ...(isOpen(head) ? ending(head, outcome, epoch + 1) : head),
    ...(epoch + 1 < LAST_EPOCH ? { epoch: epoch + 1 } : { producerId: world.mintProducerId(), epoch: 0 }),
    previous: { producerId, epoch, outcome },
  };
}

function ending(head: StoredTransaction, outcome: Outcome, markerEpoch: number): StoredTransaction {
  const state =
    outcome === Outcome.TRANSACTION_OUTCOME_COMMITTED
      ? State.TRANSACTION_STATE_COMMITTING
      : State.TRANSACTION_STATE_ABORTING;
  return { ...head, state, markerProducerId: head.producerId, markerEpoch };
}

function outcomeOf(commit: boolean): Outcome {
  return commit ? Outcome.TRANSACTION_OUTCOME_COMMITTED : Outcome.TRANSACTION_OUTCOME_ABORTED;
}

function putHead(id: string, head: StoredTransaction, { nowMs }: Surroundings): TransactionRecord {
  return { id, part: 0, head: { ...head, changedMs: nowMs } };
}

function isSame(one: Epoch, other: Epoch | undefined): boolean {
  return one.producerId === other?.producerId && one.epoch === other.epoch;
}

function fenced(id: string): TailraceError {
  return new TailraceError(
    'PRODUCER_FENCED',
    `This epoch of ${quote(id)} is over: its transaction has ended, or another producer has taken the transactional id.`,
  );
}

function invalidState(message: string): TailraceError {
  return new TailraceError('INVALID_TRANSACTION_STATE', message);
}
