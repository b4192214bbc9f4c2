import { Simulation } from '@tailrace/platform/simulated';
import { buildBatch, readBatchHeader, readRecords } from '@tailrace/records';
import { pino } from 'pino';
import { DataDirectory } from './data-directory.js';
import { DEFAULT_STORAGE_LIMITS } from './limits.js';
import { locate, readRun } from './log/log-reader.js';
import { KEEP_EVERYTHING } from './log/policy.js';
import { LogStore } from './log-store.js';

const KIB = 1024;

/** So small that a few hundred batches reach every bound, roll segments and recycle the journal. */
const TINY_LIMITS = {
  ...DEFAULT_STORAGE_LIMITS,
  journalFileBytes: 64 * KIB,
  journalFiles: 4,
  checkpointAfterFiles: 3,
  checkpointIntervalMs: 400,
  bufferBytes: 128 * KIB,
  chunkBytes: 32 * KIB,
  tailBytes: 8 * KIB,
  tailMs: 50,
  reserveBytes: 256 * KIB,
  openFiles: 4,
  diskConcurrency: 2,
  commitConcurrency: 2,
  retentionIntervalMs: 20,
  compactionKeyBytes: KIB,
};

/** Nothing reaches a segment or a checkpoint unless the test asks. */
export const JOURNAL_ONLY = {
  journalFileBytes: 256 * KIB,
  bufferBytes: 4096 * KIB,
  tailBytes: Infinity,
  tailMs: 1e9,
  checkpointIntervalMs: 1e9,
};

export function nameOf(topic, partition = 0) {
  return { topic, topicId: Buffer.from(topic.padEnd(16)).toString('hex'), partition };
}

export function seedOf(name) {
  return { name, label: null, startOffset: 0, producers: [] };
}

export function batchOf(values, options = {}) {
  return buildBatch(
    values.map((value) => (typeof value === 'string' ? { value, timestamp: 1 } : value)),
    { compression: 'none', ...options },
  );
}

/** One shard's storage on a simulated machine, which a test can stop, damage and open again. */
export class Rig {
  logged = [];
  failures = [];
  /** Whether the high watermark follows what is synced. Otherwise the test moves it. */
  commitsAlone = true;
  process;
  directory;
  store;

  constructor(seed = 1, limits = {}) {
    this.simulation = new Simulation(seed);
    this.machine = this.simulation.machine('broker');
    this.drive = this.machine.drive;
    this.limits = { ...TINY_LIMITS, ...limits };
  }

  run(work) {
    return this.simulation.run(work);
  }

  async open(options = {}) {
    this.process = this.machine.start();
    const { disk, clock, random } = this.process;
    const { limits } = this;
    const logger = pino({ level: 'warn' }, { write: (line) => this.logged.push(JSON.parse(line).msg) });
    this.directory = await DataDirectory.open({
      ...{ disk, random, limits, path: '/data', brokerId: 1, defaultShards: 1 },
      ...options,
    });
    const folders = this.directory.shardFolders(0);
    const onFailure = (error) => this.failures.push(error);
    try {
      this.store = await LogStore.open({ disk, clock, random, logger, folders, limits, onFailure });
    } catch (error) {
      await this.directory.close();
      throw error;
    }
    for (const log of this.store.logs) this.#lead(log);
  }

  async close() {
    await this.store.close();
    await this.directory.close();
  }

  async create(topic, policy = {}) {
    const log = await this.store.createLog(seedOf(nameOf(topic)));
    log.policy = { ...KEEP_EVERYTHING, ...policy };
    return this.#lead(log);
  }

  log(topic) {
    return [...this.store.logs].find((log) => log.name.topic === topic);
  }

  async append(log, batch, epoch = 0) {
    while (this.store.mustWait(batch.length)) await this.store.roomChanged();
    this.store.append(log, batch, epoch);
  }

  async synced(log) {
    const { end } = log;
    while (log.synced.offset < end.offset) await this.sleep(0.2);
  }

  /** Each batch in a commit of its own. */
  async appendSynced(log, ...batches) {
    for (const batch of batches) {
      await this.append(log, batch);
      await this.synced(log);
    }
  }

  sleep(delayMs) {
    return new Promise((resolve) => this.process.clock.after(delayMs, resolve));
  }

  async read(log, from, maxBytes, limit = log.synced) {
    const { part, end, release } = await readRun(log, {
      from,
      limit,
      maxBytes,
      maxFirstBatchBytes: Infinity,
    });
    if (Buffer.isBuffer(part)) return { bytes: part, end };
    const bytes = Buffer.alloc(part.lengthBytes);
    await part.file.read(bytes, part.position);
    release();
    return { bytes, end };
  }

  /** The values from the batch that holds `offset` on, checked to have consecutive offsets. */
  async values(log, offset = log.start.offset, maxBytes = 48 * KIB) {
    const values = [];
    let point = await locate(log, offset);
    let next = point.offset;
    while (point.offset < log.synced.offset) {
      const { bytes, end } = await this.read(log, point, maxBytes);
      for (const batch of splitBatches(bytes)) {
        for (const record of readRecords(batch)) {
          if (record.offset !== next++) throw new Error(`Offset ${record.offset} stands at ${next - 1}.`);
          values.push(record.value.toString());
        }
      }
      if (end.offset !== next) throw new Error(`A run that ends at ${next} claims ${end.offset}.`);
      point = end;
    }
    return values;
  }

  files(pattern = /./) {
    return this.drive.listFiles('/data').filter((path) => pattern.test(path));
  }

  /** To show that a refused start changed nothing. */
  contents() {
    return this.files().map((path) => [path, this.drive.readFile(path).toString('base64')]);
  }

  #lead(log) {
    if (!this.commitsAlone) return log;
    log.onSynced = () => {
      log.highWatermark = log.synced.offset;
    };
    log.onSynced();
    return log;
  }
}

export function splitBatches(bytes) {
  const batches = [];
  for (let at = 0; at < bytes.length; at += batches.at(-1).length) {
    batches.push(bytes.subarray(at, at + readBatchHeader(bytes, at).sizeBytes));
  }
  return batches;
}
