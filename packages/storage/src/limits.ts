const MIB = 2 ** 20;

export const MAX_SHARDS = 1024;

/** The bounds that one shard's storage works within. */
export interface StorageLimits {
  /** Size and number of journal files. Both are fixed when the data directory is created. */
  readonly journalFileBytes: number;
  readonly journalFiles: number;
  /** A checkpoint starts when this many journal files are in use, or after the interval. */
  readonly checkpointAfterFiles: number;
  readonly checkpointIntervalMs: number;
  /** Memory for batches that are not in their segments yet. It is taken in chunks, as needed. */
  readonly bufferBytes: number;
  readonly chunkBytes: number;
  /** A partition's tail goes to its segment when it is this large or this old. */
  readonly tailBytes: number;
  readonly tailMs: number;
  /** A partition that gets this much in one commit is written once: ahead of the commit, and not in the journal. */
  readonly writeAheadBytes: number;
  /** Free space below which records are refused; never more than a twentieth of the file system. */
  readonly reserveBytes: number;
  /** Segment and index files kept open, and so the most index maps. */
  readonly openFiles: number;
  /** Calls in flight at once for each of reading, writing and syncing segments. */
  readonly diskConcurrency: number;
  /** Syncs in flight at once for a commit that is written ahead. */
  readonly commitConcurrency: number;
  /** How often logs are looked over for retention and for compaction. */
  readonly retentionIntervalMs: number;
  /** Memory for the keys of one pass of compaction. It is held only while compaction runs. */
  readonly compactionKeyBytes: number;
  /** Read and written together. */
  readonly compactionBytesPerSecond: number;
  /** How fast segments are read in search of damage; 0 for never. */
  readonly scrubBytesPerSecond: number;
  /** Between two rounds of that. */
  readonly scrubPauseMs: number;
  /** How long a silent producer's retries are still recognized. */
  readonly producerExpiryMs: number;
}

export const DEFAULT_STORAGE_LIMITS: StorageLimits = {
  journalFileBytes: 64 * MIB,
  journalFiles: 16,
  checkpointAfterFiles: 5,
  checkpointIntervalMs: 30_000,
  bufferBytes: 128 * MIB,
  chunkBytes: 16 * MIB,
  tailBytes: MIB / 2,
  tailMs: 1000,
  writeAheadBytes: MIB / 8,
  reserveBytes: 1024 * MIB,
  openFiles: 8192,
  diskConcurrency: 1,
  commitConcurrency: 1,
  retentionIntervalMs: 5000,
  compactionKeyBytes: 64 * MIB,
  compactionBytesPerSecond: 512 * MIB,
  scrubBytesPerSecond: 4 * MIB,
  scrubPauseMs: 60 * 60 * 1000,
  producerExpiryMs: 24 * 60 * 60 * 1000,
};

/** For clusters in tests, where many run at once and each holds little. */
export const SMALL_STORAGE_LIMITS: Partial<StorageLimits> = {
  journalFileBytes: 4 * MIB,
  journalFiles: 8,
  bufferBytes: 32 * MIB,
  chunkBytes: 2 * MIB,
  reserveBytes: 64 * MIB,
  openFiles: 256,
  retentionIntervalMs: 500,
  compactionKeyBytes: 8 * MIB,
};
