export type { ShardFolders } from './checkpoint-file.js';
export { DataDirectory, type DataDirectoryOptions, type DirectoryIdentity } from './data-directory.js';
export * from './limits.js';
export { earlier, type LogPoint } from './log/log-point.js';
export {
  type LogRun,
  locate,
  offsetAtTime,
  pointAt,
  type RunRequest,
  readIntactBatches,
  readRun,
  readStableRun,
  verifyBatch,
} from './log/log-reader.js';
export type { LogName, LogSeed } from './log/log-state.js';
export type { PartitionLog } from './log/partition-log.js';
export type { LogPolicy } from './log/policy.js';
export type { OpenTransaction } from './log/transaction-table.js';
export * from './log-store.js';
export type { PeerCopy } from './scrub/mend.js';
