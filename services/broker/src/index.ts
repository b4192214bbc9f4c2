export { DEFAULT_STORAGE_LIMITS, SMALL_STORAGE_LIMITS, type StorageLimits } from '@tailrace/storage/limits';
export type { Label } from './core/replica.js';
export * from './start-broker.js';
export * from './supervisor/broker.js';
export type * from './supervisor/broker-options.js';
