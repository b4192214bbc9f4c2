export * from '@tailrace/admin';
export type { Logger } from '@tailrace/connection';
export * from '@tailrace/consumer';
export { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';
export * from '@tailrace/producer';
export * from '@tailrace/serde';
