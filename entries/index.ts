export * from '@tailrace/admin';
// The producer has a type of the same name and shape.
export type { WaitOptions } from '@tailrace/consumer';
export * from '@tailrace/consumer';
export { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';
export * from '@tailrace/producer';
