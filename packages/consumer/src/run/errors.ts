import { inspect } from 'node:util';
import { type ErrorCode, messageOf, TailraceError } from '@tailrace/errors';
import type { PartitionOffset } from '../errors.js';
import type { Task } from './lane.js';

const MAX_ERROR_CHARACTERS = 1000;

/** A record stopped `run`, and has not been committed. `cause` is what its last attempt threw. */
export class RunError extends TailraceError implements PartitionOffset {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  /** Those that have failed. */
  readonly attempts: number;

  constructor(code: ErrorCode, { record, attempts, lastError }: Task, problem: string, cause: unknown) {
    const { topic, partition, offset } = record;
    const last = attempts > 0 ? ` Attempt ${attempts} failed with ${JSON.stringify(lastError)}.` : '';
    super(code, `The record at offset ${offset} of ${topic}/${partition} ${problem}${last}`, { cause });
    this.topic = topic;
    this.partition = partition;
    this.offset = offset;
    this.attempts = attempts;
  }
}

export class DeadLetterError extends RunError {
  /** Why the dead letter was not acknowledged. */
  readonly sendError: unknown;

  constructor(task: Task, cause: unknown, sendError: unknown) {
    const problem = `failed, and so did its dead letter. ${messageOf(sendError)}`;
    super('DEAD_LETTER_FAILED', task, problem, cause);
    this.sendError = sendError;
  }
}

/** A bounded description of anything that a handler can throw. */
export function describeThrown(thrown: unknown): string {
  try {
    const text =
      thrown instanceof Error || typeof thrown === 'string'
        ? String(thrown)
        : inspect(thrown, { depth: 1, maxStringLength: MAX_ERROR_CHARACTERS, breakLength: Infinity });
    // A copy, since a slice would keep the whole text alive and can end in half a character.
    return Buffer.from(text.slice(0, MAX_ERROR_CHARACTERS)).toString();
  } catch {
    return 'a value that cannot be described';
  }
}
