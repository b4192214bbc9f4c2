import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import type { Principal } from '@tailrace/security';
import type { Logger } from 'pino';

const MAX_TEXT_LENGTH = 300;
/** Of a list. Whoever is refused must not be able to fill the log quickly. */
const MAX_ITEMS = { made: 1_000, otherwise: 10 };
const STRANGERS_APART_MS = 1_000;

export interface Source {
  readonly call: string;
  /** The caller's address. A broker's, for a call by Kafka's protocol. */
  readonly from: string;
  /** The standby that passed it on. */
  readonly via: string | undefined;
}

/** One line for each admin change, whether it was made or not. */
export class AuditLog {
  readonly #logger: Logger;
  readonly #clock: Clock;
  #strangerAtMs = -Infinity;
  #skipped = 0;

  constructor(logger: Logger, clock: Clock) {
    this.#logger = logger;
    this.#clock = clock;
  }

  made(source: Source, by: Principal, change: object): void {
    const line = { ...source, by: nameOf(by), outcome: 'made', change: abridged(change, MAX_ITEMS.made) };
    this.#logger.info(line, 'An admin change was made');
  }

  /** A call that was cut short, by its caller or by the end of the term, may have made its change. */
  failed(source: Source, by: Principal, change: object, error: unknown, wasCutShort: boolean): void {
    const line = (outcome: string, maxItems: number) => ({
      ...source,
      by: nameOf(by),
      outcome,
      change: abridged(change, maxItems),
      code: error instanceof TailraceError ? error.code : undefined,
      reason: messageOf(error),
    });
    if (hasCode(error, 'NOT_AUTHORIZED'))
      this.#logger.warn(line('refused', MAX_ITEMS.otherwise), 'An admin change was refused');
    else if (wasCutShort) this.#logger.info(line('unknown', MAX_ITEMS.made), 'An admin change was cut short');
    else this.#logger.info(line('failed', MAX_ITEMS.otherwise), 'An admin change failed');
  }

  /** The name that it gave is left out, since that may be a password typed in the wrong place. */
  stranger(source: Source, error: unknown): void {
    const nowMs = this.#clock.monotonic();
    if (nowMs - this.#strangerAtMs < STRANGERS_APART_MS) {
      this.#skipped++;
      return;
    }
    const line = { ...source, outcome: 'refused', reason: messageOf(error), skipped: this.#skipped };
    this.#logger.warn(line, 'A caller could not sign in');
    this.#strangerAtMs = nowMs;
    this.#skipped = 0;
  }
}

/** No user's name has brackets. */
function nameOf(principal: Principal): string {
  return principal.kind === 'user' ? principal.name : `(${principal.kind})`;
}

function abridged(value: unknown, maxItems: number): unknown {
  if (typeof value === 'string')
    return value.length > MAX_TEXT_LENGTH ? `${value.slice(0, MAX_TEXT_LENGTH)}…` : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const rest = value.length > maxItems ? [`and ${value.length - maxItems} more`] : [];
    return [...value.slice(0, maxItems).map((item) => abridged(item, maxItems)), ...rest];
  }
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return Object.fromEntries(
    entries.slice(0, maxItems).map((entry) => abridged(entry, maxItems) as unknown[]),
  );
}
