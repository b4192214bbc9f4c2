import { open } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import { nodeClock } from '@tailrace/platform/node';
import { type Compression, Producer } from '@tailrace/producer';
import { MAX_BATCH_BYTES } from '@tailrace/records/header';
import { checkTopicName } from '@tailrace/rpc';
import { LineError } from '../lines/line-error.js';
import { LineSender } from '../lines/line-sender.js';
import { type LineFormat, RecordReader } from '../lines/record-reader.js';
import { shutdownSignal } from '../signals.js';
import { formatBytes, formatCount } from '../terminal/format.js';
import { note } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

export interface ProduceFlags extends LineFormat {
  brokers: string[];
  compression: Compression;
  timeout: number;
}

const READ_BYTES = 256 * 1024;
const BUFFER_BYTES = 8 * 1024 * 1024;
/** Any record that a topic can take fits, so the topic's own limit is the only one that users meet. */
const MAX_REQUEST_BYTES = MAX_BATCH_BYTES + 1024;

export async function produce(topic: string, file: string | undefined, flags: ProduceFlags): Promise<void> {
  checkTopicName(topic);
  const input = await openInput(file);
  const isTyped = input === process.stdin && process.stdin.isTTY;
  if (isTyped) note('Type a record on each line. Ctrl-D ends.');

  const producer = new Producer({
    brokers: flags.brokers,
    compression: flags.compression,
    deliveryTimeoutMs: flags.timeout,
    bufferBytes: BUFFER_BYTES,
    maxRequestBytes: MAX_REQUEST_BYTES,
  });
  const reader = new RecordReader(flags);
  const sender = new LineSender(producer, topic);
  const sent = () =>
    `${formatCount(sender.acknowledgedRecords, 'record')} (${formatBytes(sender.acknowledgedBytes)})`;
  const startMs = nodeClock.monotonic();
  try {
    const work = sendAll(input, reader, sender);
    await (isTyped ? work : withProgress(sent, work));
  } finally {
    await producer.close();
  }

  const seconds = ((nodeClock.monotonic() - startMs) / 1000).toFixed(2);
  const skipped = reader.blankLines > 0 ? ` Skipped ${formatCount(reader.blankLines, 'blank line')}.` : '';
  note(`Produced ${sent()} to ${topic} in ${seconds} s.${skipped}`);
}

async function openInput(file: string | undefined): Promise<Readable> {
  if (file === undefined || file === '-') return process.stdin;
  return (await open(file)).createReadStream({ highWaterMark: READ_BYTES });
}

async function sendAll(input: Readable, reader: RecordReader, sender: LineSender): Promise<void> {
  const interrupted = shutdownSignal();
  // Either ends a wait for input, which could be endless.
  addAbortSignal(interrupted, input);
  addAbortSignal(sender.failed, input);

  let unread: LineError | undefined;
  try {
    for await (const slice of reader.slices(input)) {
      if (sender.failed.aborted) break;
      await sender.send(slice);
    }
  } catch (error) {
    if (!(error instanceof LineError)) throw error;
    unread = interrupted.aborted ? new LineError(error.line, interrupted.reason) : error;
  }
  await sender.finish(unread);
}
