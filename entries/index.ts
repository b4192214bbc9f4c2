export * from '@tailrace/admin';
export type { AuthOptions, Logger } from '@tailrace/connection';
export * from '@tailrace/consumer';
export { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';
export type { TlsOptions } from '@tailrace/platform';
export * from '@tailrace/producer';
export * from '@tailrace/serde';
