import { TailraceError } from '@tailrace/errors';
import type { Acks, ProduceEntry, ProduceRequest, ProduceResult } from '@tailrace/protocol';
import { validateBatch } from '@tailrace/records';
import { isInternalTopic } from '@tailrace/rpc';
import { Admission, type Candidate } from '../transactions/admission.js';
import type { Core } from './core.js';
import type { Guard } from './guard.js';
import { Intake, type IntakeStep, PendingResult, refusing } from './intake.js';
import type { Leader } from './leader.js';

/** Takes a produce request of our own protocol into the logs. */
export function produce(
  core: Core,
  guard: Guard,
  { acks, transactionalId, entries }: ProduceRequest,
  onDone: (results: ProduceResult[]) => void,
): Intake<ProduceEntry> {
  const leaderFor = ({ topicId, partition, leaderEpoch }: ProduceEntry): Leader => {
    if (transactionalId) guard.require('transact', transactionalId);
    guard.requireById('produce', topicId);
    return unlessInternal(core.partitions.leader(topicId, partition, leaderEpoch));
  };
  const admission = new Admission(
    core.transactions,
    { transactionalId, acks, onlyChecks: false },
    candidatesOf(entries, leaderFor),
  );
  const step: IntakeStep<ProduceEntry> = (entry, onSettled) => {
    const { batch, expectedOffset } = entry;
    if (core.store.mustWait(batch.length)) return undefined;
    const leader = leaderFor(entry);
    admission.check(leader, batch);
    if (expectedOffset !== undefined && conflicts(leader, batch, expectedOffset, acks))
      return refuseOnceCommitted(leader, expectedOffset, onSettled);
    const { baseOffset, endOffset } = leader.append(batch, acks);
    const result = new PendingResult(baseOffset, endOffset, onSettled);
    leader.whenAcknowledged(result, acks);
    return result;
  };
  return new Intake(entries, refusing(step), onDone, admission);
}

function unlessInternal(leader: Leader): Leader {
  const { topic } = leader.log.name;
  if (isInternalTopic(topic)) throw new TailraceError('INVALID_ARGUMENT', `Only brokers write to ${topic}.`);
  return leader;
}

function* candidatesOf(
  entries: readonly ProduceEntry[],
  leaderFor: (entry: ProduceEntry) => Leader,
): Generator<Candidate> {
  for (const entry of entries) {
    try {
      yield { leader: leaderFor(entry), batch: entry.batch };
    } catch (error) {
      // The entry meets this error again when it is taken.
      if (!(error instanceof TailraceError)) throw error;
    }
  }
}

/** A retry of a batch that was stored does not conflict with itself, or with what came after it. */
function conflicts({ log }: Leader, batch: Buffer, expectedOffset: number, acks: Acks): boolean {
  if (acks !== 'all')
    throw new TailraceError('INVALID_ARGUMENT', 'A conditional append needs acks set to all.');
  return expectedOffset !== log.end.offset && log.producers.check(validateBatch(batch)) === undefined;
}

/** The records in the way could still be lost, and this leader could have been replaced, so the refusal waits for both. */
function refuseOnceCommitted(leader: Leader, expectedOffset: number, onSettled: () => void): ProduceResult {
  const endOffset = leader.log.end.offset;
  const result: { baseOffset: number; error: TailraceError | undefined } = {
    baseOffset: -1,
    error: undefined,
  };
  const finish = (error: TailraceError | undefined) => {
    const message = `${leader.replica.name} ends at offset ${endOffset}, and ${expectedOffset} was expected.`;
    result.baseOffset = error ? -1 : endOffset;
    result.error = error ?? new TailraceError('OFFSET_CONFLICT', message);
    onSettled();
  };
  const settle = (error: TailraceError | undefined) => (error ? finish(error) : leader.whenConfirmed(finish));
  leader.whenAcknowledged({ endOffset, settle }, 'all');
  return result;
}
