import { basename } from 'node:path';
import { hasCode, messageOf } from '@tailrace/errors';
import {
  BatchReader,
  CODEC_BITS,
  COMPRESSIONS,
  isMarker,
  isTransactional,
  NO_PRODUCER_ID,
  readBatchHeader,
  readMarker,
} from '@tailrace/records';
import type { StoredRun } from '@tailrace/storage/offline';
import { formatJsonRecord } from '../lines/json-record.js';

interface DumpFormat {
  json?: boolean;
  records?: boolean;
}

/** A line for each batch, and on request for each of its records. No line holds a newline. */
export function* batchLines(run: StoredRun, { json, records }: DumpFormat): Generator<string> {
  for (const { bytes, position } of run.batches) {
    const batch = describe(run, bytes, position);
    yield json ? JSON.stringify(batch) : formatBatch(batch);
    if (records && batch.type === 'batch') yield* recordLines(run, bytes, json);
  }
}

function describe({ name, file }: StoredRun, bytes: Buffer, position: number | undefined) {
  const header = readBatchHeader(bytes);
  const { baseOffset, endOffset, leaderEpoch, recordCount, sizeBytes, maxTimestamp, producerId } = header;
  const marker = isMarker(header) ? readMarker(bytes) : undefined;
  return {
    type: marker ? 'marker' : recordCount === 0 ? 'filler' : 'batch',
    ...{ topic: name.topic, partition: name.partition, startOffset: baseOffset, endOffset, leaderEpoch },
    ...{ recordCount, sizeBytes, maxTimestamp, compression: COMPRESSIONS[header.attributes & CODEC_BITS] },
    producer:
      producerId === NO_PRODUCER_ID
        ? undefined
        : { id: producerId, epoch: header.producerEpoch, sequence: header.baseSequence },
    transactional: isTransactional(header),
    outcome: marker && (marker.commit ? 'commit' : 'abort'),
    ...{ file, position },
  };
}

function formatBatch(batch: ReturnType<typeof describe>): string {
  const { type, startOffset, endOffset, producer, position } = batch;
  const isData = type === 'batch';
  return [
    `${batch.topic}/${batch.partition} ${startOffset}${endOffset - startOffset > 1 ? `-${endOffset - 1}` : ''}`,
    batch.outcome ?? type,
    isData && `records=${batch.recordCount} bytes=${batch.sizeBytes} compression=${batch.compression}`,
    `epoch=${batch.leaderEpoch}`,
    producer && `producer=${producer.id}/${producer.epoch}${isData ? ` sequence=${producer.sequence}` : ''}`,
    isData && batch.transactional && 'transactional',
    position === undefined ? 'in=journal' : `in=${basename(batch.file)}@${position}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function* recordLines({ name }: StoredRun, bytes: Buffer, json: boolean | undefined): Generator<string> {
  try {
    const reader = new BatchReader(bytes, name.topic, name.partition);
    for (let record = reader.next(); record; record = reader.next()) {
      const text = formatJsonRecord(record);
      yield json ? `{"type":"record",${text.slice(1)}` : `  ${text}`;
    }
  } catch (error) {
    if (!hasCode(error, 'CORRUPT_DATA')) throw error;
    const message = `${messageOf(error)} It came that way from its producer.`;
    yield json ? JSON.stringify({ type: 'malformed', message }) : `  ${message}`;
  }
}
