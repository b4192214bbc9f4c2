import { type Channel, channel } from 'node:diagnostics_channel';
import { type ErrorCode, hasCode, TailraceError } from '@tailrace/errors';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** The part of a pino logger that the clients use. */
export interface Logger extends Record<LogLevel, (fields: object, message: string) => void> {
  isLevelEnabled?(level: LogLevel): boolean;
}

export type ClientKind = 'producer' | 'consumer' | 'admin';

export interface EventType {
  /** The last part of the channel's name, in kebab case. */
  readonly name: string;
  readonly level: LogLevel;
  /** The logger's message. What varies goes in the fields. */
  readonly message: string;
}

let clientCount = 0;

/** Reports one client's events to the channels `tailrace:<client>:<event>` and to its logger. */
export class Diagnostics {
  readonly #kind: ClientKind;
  /** Tells a process's clients apart. */
  readonly #client: string;
  readonly #logger: Logger | undefined;
  readonly #channels = new Map<string, Channel>();

  constructor(kind: ClientKind, logger: Logger | undefined) {
    this.#kind = kind;
    this.#client = `${kind}-${++clientCount}`;
    this.#logger = logger;
  }

  /**
   * Calls `describe` now, and only if someone listens. Its fields must hold nothing of a record's key, value or headers;
   * give an error as `failureFields(error)`. Listeners run in a microtask, so they never find the client halfway through
   * a change, and may call it.
   */
  report({ name, level, message }: EventType, describe: () => object): void {
    const target = this.#channelOf(name);
    const logger = this.#loggerAt(level);
    if (!logger && !target.hasSubscribers) return;
    const fields = { client: this.#client, event: name, ...describe() };
    queueMicrotask(async () => {
      target.publish(fields);
      try {
        await logger?.[level](fields, message);
      } catch {
        // A broken logger leaves nowhere to report to, and must not stop the client.
      }
    });
  }

  #channelOf(name: string): Channel {
    let found = this.#channels.get(name);
    if (!found) {
      found = channel(`tailrace:${this.#kind}:${name}`);
      this.#channels.set(name, found);
    }
    return found;
  }

  #loggerAt(level: LogLevel): Logger | undefined {
    try {
      return this.#logger?.isLevelEnabled?.(level) === false ? undefined : this.#logger;
    } catch {
      return undefined;
    }
  }
}

/** An error as an event's fields. A message that could quote a record, as a serde's or a handler's can, is left out. */
export function failureFields(error: unknown): { code?: ErrorCode; reason?: string } {
  if (!(error instanceof TailraceError)) return {};
  const { code, message } = error;
  return hasCode(error, 'INVALID_ARGUMENT', 'UNDECODABLE_RECORD') ? { code } : { code, reason: message };
}
