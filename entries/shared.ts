export type { AuthOptions, Logger } from '@tailrace/connection';
export { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';
export type { TlsOptions } from '@tailrace/platform';
