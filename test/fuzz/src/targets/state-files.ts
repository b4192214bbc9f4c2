import { BLOCK_BYTES } from '@tailrace/platform';
import { crc32c } from '@tailrace/records';
import { DataDirectory, DEFAULT_STORAGE_LIMITS, type DirectoryIdentity } from '@tailrace/storage';
import { FORMAT_VERSIONS, jsonPayload, openFileStore } from '../internals.js';
import { memoryDisk } from '../memory-disk.js';
import { mutate, mutateJson } from '../mutate.js';
import { TOPIC_ID } from '../samples.js';
import type { Targets } from '../target.js';
import { stateFile } from './storage.js';

const IDENTITY: DirectoryIdentity = {
  directoryId: TOPIC_ID,
  brokerId: 1,
  clusterId: TOPIC_ID,
  brokerEpoch: 3,
  shards: 2,
};
const METADATA_LOG = Buffer.from('topics/a\t{"x":1}\nbrokers/1\tabc\n\n\ntopics/a\n');
const HEAD_BYTES = 24;

/** The fields of the head, and then the log that they describe. */
function headedLog(log: Buffer): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(1, 4);
  head.writeUInt32LE(crc32c(log), 12);
  head.writeDoubleLE(log.length, 16);
  return Buffer.concat([head, log]);
}

export const STATE_FILE_TARGETS: Targets = {
  identity: () => ({
    refusals: ['CORRUPT_DATA', 'WRONG_DATA_DIRECTORY', 'UNSUPPORTED_VERSION'],
    generate(random) {
      const [title, body] = [`data-directory ${FORMAT_VERSIONS.identity}`, jsonPayload(IDENTITY)];
      return random.chance(0.2)
        ? mutate(random, stateFile(title, body))
        : stateFile(title, mutateJson(random, body));
    },
    async decode(identity, random) {
      const directory = await DataDirectory.open({
        disk: memoryDisk([['/data/identity', identity]]),
        random,
        path: '/data',
        journalPath: '/journals',
        brokerId: 1,
        shards: undefined,
        defaultShards: 1,
        limits: DEFAULT_STORAGE_LIMITS,
      });
      directory.shardFolders(0);
    },
  }),

  'metadata-file'() {
    const head = Buffer.alloc(2 * BLOCK_BYTES);
    return {
      refusals: ['CORRUPT_DATA', 'UNSUPPORTED_VERSION'],
      generate: (random) =>
        random.chance(0.5)
          ? mutate(random, headedLog(METADATA_LOG))
          : headedLog(mutate(random, METADATA_LOG)),
      decode(input) {
        input.copy(head.fill(0), 0, 0, HEAD_BYTES);
        head.writeUInt32LE(crc32c(head.subarray(4, BLOCK_BYTES)));
        head.copyWithin(BLOCK_BYTES, 0);
        const disk = memoryDisk([
          ['/data/metadata.head', head],
          ['/data/metadata-0.log', input.subarray(HEAD_BYTES)],
        ]);
        return openFileStore({ folder: '/data', platform: { disk } });
      },
    };
  },
};
