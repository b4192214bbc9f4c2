import { open } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import { nodeClock } from '@tailrace/platform/node';
import { type Compression, Producer } from '@tailrace/producer';
import { MAX_BATCH_BYTES } from '@tailrace/records/header';
import { checkTopicName } from '@tailrace/rpc';
import { UsageError } from '../failure.js';
import { Destination } from '../lines/destination.js';
import { LineError } from '../lines/line-error.js';
import { LineSender } from '../lines/line-sender.js';
import { type LineFormat, RecordReader } from '../lines/record-reader.js';
import { appendAt, type SliceSource, sendAsTransaction } from '../lines/whole-input.js';
import { type ClientFlags, clientOptionsOf } from '../security/client-options.js';
import { shutdownSignal } from '../signals.js';
import { progressBar } from '../terminal/bars.js';
import { statsOf } from '../terminal/descriptor.js';
import { formatCount, formatPace, formatRecords } from '../terminal/format.js';
import { note } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

export interface ProduceFlags extends LineFormat, ClientFlags {
  compression: Compression;
  timeout: number;
  partition?: number;
  transactionalId?: string;
  transactionTimeout?: number;
  expectedOffset?: number;
}

const READ_BYTES = 256 * 1024;
const BUFFER_BYTES = 8 * 1024 * 1024;
/** Any record that a topic can take fits, so the topic's own limit is the only one that users meet. */
const MAX_REQUEST_BYTES = MAX_BATCH_BYTES + 1024;

export async function produce(topic: string, file: string | undefined, flags: ProduceFlags): Promise<void> {
  const { transactionalId, transactionTimeout: transactionTimeoutMs } = flags;
  if (transactionTimeoutMs !== undefined && transactionalId === undefined)
    throw new UsageError('--transaction-timeout needs --transactional-id.');
  checkTopicName(topic);
  const { input, fractionRead } = await openInput(file);
  const isTyped = input === process.stdin && process.stdin.isTTY;
  if (isTyped) note('Type a record on each line. Ctrl-D ends.');

  const producer = new Producer({
    ...clientOptionsOf(flags),
    compression: flags.compression,
    deliveryTimeoutMs: flags.timeout,
    bufferBytes: BUFFER_BYTES,
    maxRequestBytes: MAX_REQUEST_BYTES,
    transactionalId,
    transactionTimeoutMs,
  });
  const reader = new RecordReader(flags);
  const to = new Destination(topic, flags.partition);
  const sent = () => formatRecords(to.recordCount, to.sizeBytes);
  const status = (elapsedMs: number) =>
    `${fractionRead ? `${progressBar(fractionRead())}  ` : ''}${sent()} in ${formatPace(to.sizeBytes, elapsedMs)}`;
  const startMs = nodeClock.monotonic();
  const interrupted = shutdownSignal();
  const work = () => send(producer, sourceOf(input, reader, interrupted), to, flags, interrupted);
  const remark = await (isTyped ? work() : withProgress(status, work)).finally(() => producer.close());

  const seconds = ((nodeClock.monotonic() - startMs) / 1000).toFixed(2);
  const skipped = reader.blankLines > 0 ? ` Skipped ${formatCount(reader.blankLines, 'blank line')}.` : '';
  note(`Produced ${sent()} to ${topic} in ${seconds} s.${skipped}${remark}`);
}

async function openInput(file = '-'): Promise<{ input: Readable; fractionRead?: () => number }> {
  const handle = file === '-' ? undefined : await open(file);
  const input = handle?.createReadStream({ highWaterMark: READ_BYTES }) ?? process.stdin;
  const stats = statsOf(handle?.fd ?? process.stdin.fd);
  return stats.isFile() && stats.size > 0
    ? { input, fractionRead: () => input.bytesRead / Number(stats.size) }
    : { input };
}

function sourceOf(input: Readable, reader: RecordReader, interrupted: AbortSignal): SliceSource {
  return async function* (stop) {
    // Either ends a wait for input, which could be endless.
    addAbortSignal(interrupted, input);
    if (stop) addAbortSignal(stop, input);
    try {
      yield* reader.slices(input);
    } catch (error) {
      if (interrupted.aborted && error instanceof LineError)
        throw new LineError(error.line, interrupted.reason);
      throw stop?.aborted ? stop.reason : error;
    }
  };
}

/** Gives what there is to add to the summary. */
async function send(
  producer: Producer,
  read: SliceSource,
  to: Destination,
  flags: ProduceFlags,
  interrupted: AbortSignal,
): Promise<string> {
  if (flags.expectedOffset !== undefined)
    return ` The next offset is ${await appendAt(producer, read, to, flags.expectedOffset, interrupted)}.`;
  if (flags.transactionalId !== undefined) {
    await sendAsTransaction(producer, read, to, interrupted);
    return ' The transaction has committed.';
  }
  await sendEach(new LineSender(producer, to), read);
  return '';
}

async function sendEach(sender: LineSender, read: SliceSource): Promise<void> {
  let unread: LineError | undefined;
  try {
    for await (const slice of read(sender.failed)) {
      if (sender.failed.aborted) break;
      await sender.send(slice);
    }
  } catch (error) {
    if (error instanceof LineError) unread = error;
    else if (!sender.failed.aborted) throw error;
  }
  await sender.finish(unread);
}
