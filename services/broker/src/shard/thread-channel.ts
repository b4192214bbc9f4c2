import type { MessagePort, Worker } from 'node:worker_threads';
import { fromWireError, TailraceError, toWireError, type WireError } from '@tailrace/errors';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { ShardConfig, ShardHost } from './shard.js';

/** The first message to a shard's thread. */
export interface ShardSetup {
  readonly config: ShardConfig;
  readonly logLevel: string;
}

/** The broker's side of the channel. */
export interface ThreadHost extends Omit<ShardHost, 'fail'> {
  fail(error: WireError): void;
  /** One line of pino's JSON. */
  log(line: string): void;
}

/** Calls in both directions between a broker and a shard's thread. */
export function openChannel<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    bind: 'functions',
    timeout: -1,
    // Cloning an error would drop its code and field.
    serialize: (message) =>
      message.e instanceof TailraceError
        ? { ...message, e: undefined, failure: { ...toWireError(message.e), field: message.e.field } }
        : message,
    deserialize: (message) => (message.failure ? { ...message, e: fromWireError(message.failure) } : message),
  });
}
