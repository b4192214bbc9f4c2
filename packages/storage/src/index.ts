export type { ShardFolders } from './checkpoint-file.js';
export * from './data-directory.js';
export * from './limits.js';
export type { LogPoint } from './log/log-point.js';
export * from './log/log-reader.js';
export type { LogName, PartitionLog } from './log/partition-log.js';
export type { LogPolicy } from './log/policy.js';
export * from './log-store.js';
