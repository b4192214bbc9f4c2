import { BLOCK_BYTES } from '@tailrace/platform';
import type { SeededRandom } from '@tailrace/platform/simulated';
import {
  BATCH_HEADER_BYTES,
  type BuildOptions,
  buildBatch,
  buildMarker,
  stampBatch,
} from '@tailrace/records';
import {
  type Checkpoint,
  COMMIT_HEADER_BYTES,
  ENTRY_HEADER_BYTES,
  type Entry,
  EntryKind,
  emptySegment,
  FIRST_COMMIT_POSITION,
  FORMAT_VERSIONS,
  fileHeader,
  isBatch,
  journalFilePath,
  jsonPayload,
  LogSet,
  Replay,
  readCheckpoint,
  recover,
  sealCommit,
  splitSpan,
  writeEntry,
} from '../internals.js';
import { memoryDisk } from '../memory-disk.js';
import { mutate, mutateJson } from '../mutate.js';
import { TOPIC_ID } from '../samples.js';
import type { Targets } from '../target.js';
import { stateFile, withStorage } from './storage.js';

const FOLDERS = { data: '/data', journal: '/data/journal' };
const LAYOUT = { id: TOPIC_ID, files: 1, fileBytes: FIRST_COMMIT_POSITION + 2 * BLOCK_BYTES };
const NAME = { topic: 't', topicId: TOPIC_ID, partition: 0 };
const MARKER = { producerId: 7, epoch: 0, serial: 0, commit: false };

function at(offset: number, batch: Buffer): Buffer {
  stampBatch(batch, offset, 1);
  return batch;
}

const batchAt = (offset: number, options?: BuildOptions) => at(offset, buildBatch([{ key: 'k' }], options));
const BATCH_BYTES = batchAt(0).length;
const SEGMENT = { ...emptySegment(0, 5), endOffset: 2, sizeBytes: 2 * BATCH_BYTES, maxTimestamp: 0 };
const PRODUCER = { id: 7, epoch: 0, lastAppendMs: 5, batches: [[0, 1, 1]], serial: 3 } as const;
const OPEN = { producerId: 7, epoch: 0, firstOffset: 1, firstByte: BATCH_BYTES };
const PROGRESS = { cleanOffset: 1, tombstones: [{ endOffset: 1, sinceMs: 5 }] };

const LOG = {
  id: 1,
  name: NAME,
  label: null,
  startOffset: 0,
  highWatermark: 1,
  segments: [SEGMENT],
  epochs: [{ epoch: 1, startOffset: 0 }],
  producers: [],
};
const CHECKPOINT: Checkpoint = {
  journal: LAYOUT,
  next: { sequence: 1, file: 0, position: FIRST_COMMIT_POSITION },
  nextLogId: 2,
  logs: [LOG],
};

/** With every optional field. */
const FULL_CHECKPOINT: Checkpoint = {
  ...CHECKPOINT,
  logs: [
    {
      ...LOG,
      segments: [
        { ...SEGMENT, aborts: { count: 1, lowestFirstOffset: 0, lastMarkerOffset: 0, lastStableOffset: 1 } },
      ],
      producers: [PRODUCER],
      transactions: {
        open: [OPEN],
        endings: [{ marker: MARKER, offset: 1, transaction: OPEN }],
        settledEnd: 1,
      },
      compaction: PROGRESS,
      tombstoneFloor: 1,
    },
  ],
};

function entry(kind: keyof typeof EntryKind, payload: unknown, logId = 1): Entry {
  return {
    kind: EntryKind[kind],
    logId,
    timeMs: 5,
    payload: Buffer.isBuffer(payload) ? payload : jsonPayload(payload),
  };
}

/** Each can follow the checkpoint. Together they have every kind of entry. */
const HISTORIES: Entry[][] = [
  [entry('append', batchAt(2)), entry('roll', batchAt(3, { producerId: 7 })), entry('trim', 3)],
  [
    entry('append', batchAt(2, { producerId: 7, transactional: true })),
    entry('append', at(3, buildMarker(MARKER, 5))),
    entry('highWatermarks', [[1, 4]], 0),
  ],
  [entry('append', batchAt(2)), entry('truncate', { offset: 2, keptBytes: SEGMENT.sizeBytes })],
  [
    entry('create', { name: NAME, label: {}, startOffset: 9, producers: [PRODUCER], replaces: 1 }, 2),
    entry('roll', batchAt(9), 2),
  ],
  [entry('label', { epoch: 2 }), entry('delete', Buffer.alloc(0))],
  [
    entry('swap', { segment: { ...SEGMENT, generation: 1 }, highWatermark: 2, tombstoneFloor: 1 }),
    entry('compacted', PROGRESS),
  ],
  [
    entry('span', BLOCK_BYTES, 0),
    entry('permit', 1000),
    entry('roll', batchAt(2).subarray(0, BATCH_HEADER_BYTES)),
  ],
];

function encodeEntries(entries: readonly Entry[]): Buffer {
  return Buffer.concat(
    entries.map((each) => {
      const bytes = Buffer.allocUnsafe(ENTRY_HEADER_BYTES + each.payload.length);
      writeEntry(bytes, 0, each);
      return bytes;
    }),
  );
}

/** One entry's payload is changed, or one from another history is put in, or the bytes of them all are edited. */
function mutateHistory(random: SeededRandom): Buffer {
  const history = random.pick(HISTORIES);
  const index = random.below(history.length);
  const old = history[index] as Entry;
  if (random.chance(0.25) || old.payload.length === 0) return mutate(random, encodeEntries(history));
  if (random.chance(0.2))
    return encodeEntries(history.toSpliced(index, random.below(2), random.pick(random.pick(HISTORIES))));
  const payload = (isBatch(old) ? mutate : mutateJson)(random, old.payload);
  return encodeEntries(history.with(index, { ...old, payload }));
}

const ID = Buffer.from(LAYOUT.id, 'hex');
const EMPTY_JOURNAL = Buffer.concat([fileHeader(LAYOUT, 0)], LAYOUT.fileBytes);

/** The second commit is empty. It proves that the first was acknowledged. */
function fillJournal(file: Buffer, entries: Buffer, commitCount: number): Buffer {
  EMPTY_JOURNAL.copy(file);
  const commit = (index: number) => file.subarray((index + 1) * BLOCK_BYTES, (index + 2) * BLOCK_BYTES);
  sealCommit(commit(0), ID, 1, entries.copy(commit(0), COMMIT_HEADER_BYTES));
  if (commitCount > 1) sealCommit(commit(1), ID, 2, 0);
  return file;
}

const segmentPath = (name: string) => `/data/logs/t-0.${TOPIC_ID}.1/${'0'.repeat(19)}${name}.log`;
const SEGMENT_BYTES = Buffer.concat([batchAt(0), batchAt(1)]);
const CHECKPOINT_TITLE = `checkpoint ${FORMAT_VERSIONS.checkpoint}`;

/** A whole start takes ten times as long as its decoding, so only this share of the inputs get one. */
const START_SHARE = 0.05;
const SEGMENT_FILES = [segmentPath('0'), segmentPath('0.1')].map((path) => [path, SEGMENT_BYTES] as const);

function start(checkpoint: Buffer, journal: Buffer): Promise<void> {
  const disk = memoryDisk([
    ['/data/checkpoint', checkpoint],
    [journalFilePath(FOLDERS.journal, 0), journal],
    ...SEGMENT_FILES,
  ]);
  return withStorage(disk, (files) => recover(files.context, files, FOLDERS));
}

function replay(commit: Buffer): Promise<void> {
  async function* commits() {
    yield splitSpan(commit).entries;
  }
  return withStorage(memoryDisk(SEGMENT_FILES), (files) =>
    new Replay(files.context, new LogSet(files, '/data/logs', CHECKPOINT)).run(commits()),
  );
}

function openLogs(checkpoint: Buffer): Promise<void> {
  const disk = memoryDisk([['/data/checkpoint', checkpoint]]);
  return withStorage(
    disk,
    async (files) => new LogSet(files, '/data/logs', await readCheckpoint(disk, FOLDERS)),
  );
}

const refusals = ['CORRUPT_DATA', 'WRONG_DATA_DIRECTORY', 'UNSUPPORTED_VERSION'] as const;

export const RECOVERY_TARGETS: Targets = {
  journal() {
    const checkpoint = stateFile(CHECKPOINT_TITLE, jsonPayload(CHECKPOINT));
    const file = Buffer.alloc(LAYOUT.fileBytes);
    return {
      refusals,
      generate: mutateHistory,
      decode(entries, random) {
        if (!random.chance(START_SHARE)) return replay(entries);
        fillJournal(file, entries, 1 + random.below(2));
        if (random.chance(0.6)) return start(checkpoint, file);
        // The header of the file or of a commit, which stays wrong for its checksum.
        const header = file.subarray(random.below(3) * BLOCK_BYTES);
        mutate(random, header.subarray(0, COMMIT_HEADER_BYTES)).copy(header);
        return start(checkpoint, random.chance(0.1) ? file.subarray(0, random.below(file.length)) : file);
      },
    };
  },

  checkpoint() {
    const corpus = [CHECKPOINT, FULL_CHECKPOINT].map(jsonPayload);
    const journals = HISTORIES.map((history) =>
      fillJournal(Buffer.alloc(LAYOUT.fileBytes), encodeEntries(history), 1),
    );
    return {
      refusals,
      generate(random) {
        const body = random.pick(corpus);
        if (random.chance(0.05)) return mutate(random, stateFile(CHECKPOINT_TITLE, body));
        return stateFile(CHECKPOINT_TITLE, mutateJson(random, body));
      },
      decode: (checkpoint, random) =>
        random.chance(START_SHARE) ? start(checkpoint, random.pick(journals)) : openLogs(checkpoint),
    };
  },
};
