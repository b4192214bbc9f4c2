import assert from 'node:assert/strict';
import type { SeededRandom } from '@tailrace/platform/simulated';
import {
  BATCH_HEADER_BYTES,
  BatchField,
  batchChecksum,
  buildMarker,
  COMPRESSIONS,
  type Compression,
  compressBatch,
  filterBatch,
  firstAtOrAfter,
  isMarker,
  readMarker,
  readRecords,
  requireKeys,
  scanBatch,
  validateBatch,
} from '@tailrace/records';
import { admitBatch } from '../internals.js';
import { mutate } from '../mutate.js';
import { someBatch, times } from '../samples.js';
import type { Target, Targets } from '../target.js';

/** Makes the length and the checksum agree with the bytes, as a hostile producer would. */
function repaired(batch: Buffer): Buffer {
  if (batch.length < BATCH_HEADER_BYTES) return batch;
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  return batch;
}

/** What is kept must read back. */
function filter(batch: Buffer): void {
  let keptCount = 0;
  const steps = filterBatch(batch, ({ offset }) => offset % 2 === 0 && ++keptCount > 0);
  let step = steps.next();
  while (!step.done) step = steps.next();
  const kept = step.value;
  assert.doesNotThrow(
    () => isMarker(scanBatch(batch).header) || assert.equal(readRecords(kept).length, keptCount),
  );
}

const USES: ((batch: Buffer) => unknown)[] = [
  validateBatch,
  readRecords,
  filter,
  (batch) => requireKeys(batch, 't'),
  (batch) => firstAtOrAfter(batch, 2 ** 40, 1),
  (batch) => isMarker(scanBatch(batch).header) && readMarker(batch),
  (batch) => [
    admitBatch(batch, 12, { transactionalId: 'a', acks: 'all', onlyChecks: false }),
    validateBatch(batch),
  ],
];

const batches: Targets[string] = (random) => {
  const marker = buildMarker({ producerId: 7, epoch: 0, serial: 1, commit: true }, 5);
  const corpus = times(200, (index) => (index % 10 === 0 ? marker : someBatch(random)));
  return {
    refusals: ['INVALID_BATCH', 'CORRUPT_DATA'],
    generate(choices) {
      const batch = mutate(choices, choices.pick(corpus));
      return choices.chance(0.95) ? repaired(batch) : batch;
    },
    decode: (batch, choices) => choices.pick(USES)(batch),
  };
};

const hex = (digits: string) => Buffer.from(digits, 'hex');

function uint32(value: number, order: 'BE' | 'LE'): Buffer {
  const bytes = Buffer.alloc(4);
  bytes[`writeUInt32${order}`](value);
  return bytes;
}

/** The same records as other clients frame them: in two blocks, members or frames, and with optional parts. */
function otherFraming(compression: Compression, plain: Buffer): Buffer[] {
  const header = plain.subarray(0, BATCH_HEADER_BYTES);
  const cut = BATCH_HEADER_BYTES + 3;
  const halves = [plain.subarray(0, cut), Buffer.concat([header, plain.subarray(cut)])].map((half) =>
    compressBatch(Buffer.from(half), compression).subarray(BATCH_HEADER_BYTES),
  );
  if (compression === 'snappy')
    return [
      hex('82534e41505059000000000100000001'),
      ...halves.flatMap((half) => [uint32(half.length, 'BE'), half]),
    ];
  if (compression !== 'lz4') return halves;
  const blocks = halves.flatMap((frame) => [frame.subarray(15, -4), uint32(0, 'LE')]);
  return [hex('04224d18744000'), ...blocks, Buffer.alloc(8)];
}

function compressed(random: SeededRandom, compression: Compression): Target {
  const corpus = times(200, (index) => {
    const plain = someBatch(random);
    const body =
      index % 2 === 0
        ? compressBatch(plain, compression).subarray(BATCH_HEADER_BYTES)
        : Buffer.concat(otherFraming(compression, plain));
    const header = Buffer.from(plain.subarray(0, BATCH_HEADER_BYTES));
    header.writeInt16BE(COMPRESSIONS.indexOf(compression), BatchField.attributes);
    readRecords(repaired(Buffer.concat([header, body])));
    return { header, body };
  });
  return {
    refusals: ['CORRUPT_DATA'],
    generate(choices) {
      const { header, body } = choices.pick(corpus);
      return repaired(Buffer.concat([header, mutate(choices, body)]));
    },
    decode: (batch, choices) => (choices.chance(0.02) ? filter(batch) : readRecords(batch)),
  };
}

export const BATCH_TARGETS: Targets = {
  batches,
  gzip: (random) => compressed(random, 'gzip'),
  snappy: (random) => compressed(random, 'snappy'),
  lz4: (random) => compressed(random, 'lz4'),
  zstd: (random) => compressed(random, 'zstd'),
};
