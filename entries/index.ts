export * from '@tailrace/admin';
export * from '@tailrace/consumer';
export { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';
export * from '@tailrace/producer';
