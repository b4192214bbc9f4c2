import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { nodePlatform } from '@tailrace/platform/node';
import {
  BATCH_MAGIC,
  CODEC_BITS,
  COMPRESSIONS,
  isMarker,
  readBatchHeader,
  readMarker,
  readRecords,
} from '@tailrace/records';
import { GROUPS_TOPIC, GroupRecordKey, GroupRecordKind, isInternalTopic } from '@tailrace/rpc';
import { StoppedDirectory } from '@tailrace/storage/offline';
import { readCheckpoint } from '../../packages/storage/dist/checkpoint-file.js';
import { FORMAT_VERSIONS } from '../../packages/storage/dist/format-versions.js';
import { EntryKind, readEntries } from '../../packages/storage/dist/journal/entries.js';
import { COMMIT_HEADER_BYTES, readCommitHeader } from '../../packages/storage/dist/journal/format.js';
import { FORMAT_VERSION as STATE_VERSION } from '../../services/broker/dist/machines/versioned.js';
import { FORMAT_VERSION as METADATA_VERSION } from '../../services/controller/dist/metadata/stored-records.js';
import { FORMAT_VERSION as HEAD_VERSION } from '../../services/controller/dist/store/file/head-file.js';
import { filesUnder, readJson } from './sets.fixture.js';

const stateFileVersion = (bytes) => Number(bytes.toString().split(' ')[2]);
const batchVersion = (bytes) => readBatchHeader(bytes).magic;

/** Each kind of file: its name, the version that this release writes, and where a file says its own. */
const FILES = {
  identity: [/^identity$/, FORMAT_VERSIONS.identity, stateFileVersion],
  checkpoint: [/^checkpoint$/, FORMAT_VERSIONS.checkpoint, stateFileVersion],
  "checkpoint's copy": [/^checkpoint\.copy$/, FORMAT_VERSIONS.checkpoint, stateFileVersion],
  scrub: [/^scrub$/, FORMAT_VERSIONS.scrub, stateFileVersion],
  journal: [/^\d+\.journal$/, FORMAT_VERSIONS.journal, (bytes) => bytes.readUInt32LE(8)],
  segment: [/^\d+\.log$/, BATCH_MAGIC, batchVersion],
  'compacted segment': [/^\d+\.\d+\.log$/, BATCH_MAGIC, batchVersion],
  'repaired segment': [/^\d+\.r\d+\.log$/, BATCH_MAGIC, batchVersion],
  'offset index': [/\.index$/, FORMAT_VERSIONS.index, (bytes) => bytes[7]],
  'time index': [/\.timeindex$/, FORMAT_VERSIONS.index, (bytes) => bytes[7]],
  'index of aborts': [/\.aborted$/, FORMAT_VERSIONS.aborts, (bytes) => bytes.readUInt32BE(4)],
  "metadata's head": [/^metadata\.head$/, HEAD_VERSION, (bytes) => bytes.readUInt32LE(4)],
  // The head holds its version.
  "metadata's log": [/^metadata-[01]\.log$/, 0, () => 0],
};

const METADATA_KEYS = [
  ...['cluster', 'brokers', 'registrations', 'topics', 'partitions', 'tombstones'],
  ...['users', 'acls', 'quotas', 'decoy-secret'],
];

/** Every kind of file and record that this release writes, each with its version. */
export const CURRENT_KINDS = [
  ...Object.entries(FILES).map(([kind, [, version]]) => `file ${kind} v${version}`),
  ...Object.keys(EntryKind).map((kind) => `journal entry ${kind}`),
  ...COMPRESSIONS.map((codec) => `batch ${codec}`),
  ...['filler', 'commit marker', 'abort marker'],
  ...Object.values(GroupRecordKind)
    .filter((kind) => kind > 0)
    .map((kind) => `group record ${kind} v${STATE_VERSION}`),
  ...['head', 'enlistment'].map((kind) => `transaction record ${kind} v${STATE_VERSION}`),
  ...METADATA_KEYS.map((key) => `metadata ${key} v${METADATA_VERSION}`),
].sort();

/** The same for an unpacked set, from its bytes. */
export async function kindsIn(set) {
  const kinds = [...fileKindsIn(set.cluster), ...metadataKindsIn(readJson(set.etcd))];
  for (const id of [1, 2]) {
    kinds.push(...(await entryKindsIn(set.broker(id))));
    for (const { name, bytes } of await batchesIn(set.broker(id))) kinds.push(...recordKindsIn(name, bytes));
  }
  return [...new Set(kinds)].sort();
}

export function fileKindsIn(folder) {
  return filesUnder(folder).flatMap((path) => {
    const bytes = readFileSync(path);
    // What is set aside is never read again.
    if (bytes.length === 0 || path.includes('/set-aside/')) return [];
    const found = Object.entries(FILES).find(([, [pattern]]) => pattern.test(basename(path)));
    return found ? `file ${found[0]} v${found[1][2](bytes)}` : `unknown file ${basename(path)}`;
  });
}

export function metadataKindsIn(keys) {
  return Object.entries(keys).flatMap(([key, value]) => {
    const kind = /^\/tailrace\/metadata\/([^/]+)/.exec(key)?.[1];
    return kind ? `metadata ${kind} v${JSON.parse(value)[0]}` : [];
  });
}

/** Only those after the checkpoint, which a start replays. */
async function entryKindsIn(directory) {
  const data = join(directory, 'shard-0');
  const { journal, next } = await readCheckpoint(nodePlatform.disk, { data });
  const kinds = [];
  for (const path of filesUnder(join(data, 'journal'))) {
    const file = readFileSync(path);
    for (let at = 0; at < file.length; at += 4096) {
      const header = readCommitHeader(file.subarray(at), Buffer.from(journal.id, 'hex'));
      if (!header || header.sequence < next.sequence) continue;
      const entries = file.subarray(at + COMMIT_HEADER_BYTES).subarray(0, header.entriesBytes);
      for (const { kind } of readEntries(entries))
        kinds.push(`journal entry ${Object.keys(EntryKind).find((name) => EntryKind[name] === kind)}`);
    }
  }
  return kinds;
}

/** Every batch in a stopped broker's directory. Any fault in its files is an error. */
export async function batchesIn(path) {
  const directory = await StoppedDirectory.open({ platform: nodePlatform, path });
  try {
    for await (const finding of directory.verify()) throw new Error(finding.message);
    const batches = [];
    for await (const run of directory.dump())
      for (const { bytes } of run.batches) batches.push({ name: run.name, bytes: Buffer.from(bytes) });
    return batches;
  } finally {
    await directory.close();
  }
}

function recordKindsIn({ topic }, batch) {
  const header = readBatchHeader(batch);
  if (isMarker(header)) return [readMarker(batch).commit ? 'commit marker' : 'abort marker'];
  if (header.recordCount === 0) return ['filler'];
  if (!isInternalTopic(topic)) return [`batch ${COMPRESSIONS[header.attributes & CODEC_BITS]}`];
  return readRecords(batch).flatMap(({ key, value }) => {
    if (!value) return [];
    if (topic === GROUPS_TOPIC) return `group record ${GroupRecordKey.decode(key).kind} v${value[0]}`;
    return `transaction record ${key.readUInt32BE() === 0 ? 'head' : 'enlistment'} v${value[0]}`;
  });
}
