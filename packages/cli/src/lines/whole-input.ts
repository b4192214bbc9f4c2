import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasCode, TailraceError } from '@tailrace/errors';
import { type Producer, type Receipt, SendError, SendManyError, type Transaction } from '@tailrace/producer';
import { MAX_BATCH_BYTES } from '@tailrace/records/header';
import { Interrupted } from '../failure.js';
import { formatBytes } from '../terminal/format.js';
import type { Destination } from './destination.js';
import { LineError } from './line-error.js';
import type { Slice } from './record-reader.js';

/** Reads the input. The signal ends a wait for more, with its reason. */
export type SliceSource = (stop?: AbortSignal) => AsyncIterable<Slice>;

/** The least that a record takes in a batch, besides its key and value. */
const RECORD_OVERHEAD_BYTES = 7;

/** Readers of committed records get all of the input or none. */
export async function sendAsTransaction(
  producer: Producer,
  read: SliceSource,
  to: Destination,
  interrupted: AbortSignal,
): Promise<void> {
  try {
    await producer.transaction((tx) => sendSlices(tx, toItsEnd(read, interrupted), to), {
      signal: interrupted,
    });
  } catch (error) {
    throw hasCode(error, 'COMMIT_UNKNOWN') ? error : explained(error, 'Nothing was committed.');
  }
}

/** Appends all of the input as one batch if the partition ends at this offset, and gives its new end. */
export async function appendAt(
  producer: Producer,
  read: SliceSource,
  to: Destination,
  expectedOffset: number,
  interrupted: AbortSignal,
): Promise<number> {
  const slices = await readOneBatch(toItsEnd(read, interrupted)).catch((error) => {
    throw explained(error, 'Nothing was written.');
  });
  const records = slices.flatMap((slice) => slice.records);
  const receipts = await producer.sendMany(to.topic, records, { partition: to.partition, expectedOffset });
  for (const slice of slices) to.count(slice);
  return (receipts.at(-1) as Receipt).offset + 1;
}

/** Ctrl-C also ends the program that feeds the pipe, and the end of the input can be noticed before the signal. */
function toItsEnd(read: SliceSource, interrupted: AbortSignal): SliceSource {
  return async function* (stop) {
    yield* read(stop);
    // The event loop polls for signals between these two.
    await nextTurn();
    await nextTurn();
    interrupted.throwIfAborted();
  };
}

async function sendSlices(tx: Transaction, read: SliceSource, to: Destination): Promise<void> {
  const failed = new AbortController();
  for await (const { records, ...slice } of read(failed.signal)) {
    const sent = tx.sendMany(to.topic, records, { partition: to.partition });
    sent.then(
      () => to.count(slice),
      (error: unknown) => failed.abort(error),
    );
    // Only such a line can be at fault itself, so only then is there one to name.
    await (slice.endsWithTrial ? sent.catch((error) => blameLine(error, slice.lineNumbers)) : tx.ready());
  }
}

/** An error that only says the transaction is over is passed on, for the producer to find out why. */
function blameLine(error: unknown, lineNumbers: readonly number[]): never {
  const outcomes = error instanceof SendManyError ? error.outcomes : [];
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome instanceof SendError && !hasCode(outcome, 'TRANSACTION_ABORTED', 'PRODUCER_FENCED'))
      throw new LineError(lineNumbers[index] as number, outcome);
  }
  throw error;
}

async function readOneBatch(read: SliceSource): Promise<Slice[]> {
  const slices: Slice[] = [];
  let sizeBytes = 0;
  for await (const slice of read()) {
    slices.push(slice);
    sizeBytes += slice.sizeBytes + slice.records.length * RECORD_OVERHEAD_BYTES;
    if (sizeBytes > MAX_BATCH_BYTES) {
      const limit = formatBytes(MAX_BATCH_BYTES);
      throw new TailraceError(
        'RECORD_TOO_LARGE',
        `With --expected-offset the input is one batch, of at most ${limit}.`,
      );
    }
  }
  if (slices.length === 0) throw new TailraceError('INVALID_ARGUMENT', 'The input has no record.');
  return slices;
}

function explained(error: unknown, consequence: string): unknown {
  if (error instanceof Interrupted)
    return new TailraceError('CLOSED', `${consequence} ${error.message}`, { cause: error });
  if (!(error instanceof TailraceError)) return error;
  const line = error instanceof LineError ? `Line ${error.line}: ` : '';
  return new TailraceError(error.code, `${consequence} ${line}${error.message}`, { cause: error });
}
