import { didYouMean, type ErrorCode, TailraceError } from '@tailrace/errors';
import { quote } from '@tailrace/rpc';
import type { Right } from '@tailrace/security';
import type { Asker } from './asker.js';

export interface NameKind {
  readonly noun: string;
  readonly unknownCode: ErrorCode;
  readonly rightToSee: (name: string) => Right;
}

/** It suggests the nearest name, which may be one that the caller must not learn of. */
export class UnknownNameError extends TailraceError {
  readonly #kind: NameKind;
  readonly #sought: string;
  readonly #known: readonly string[];

  constructor(kind: NameKind, sought: string, known: readonly string[]) {
    super(kind.unknownCode, messageFor(kind, sought, known));
    this.#kind = kind;
    this.#sought = sought;
    this.#known = known;
  }

  shownTo(asker: Asker): TailraceError {
    const visible = this.#known.filter((name) => asker.may(this.#kind.rightToSee(name)));
    return new TailraceError(this.code, messageFor(this.#kind, this.#sought, visible));
  }
}

function messageFor({ noun }: NameKind, sought: string, known: readonly string[]): string {
  return `There is no ${noun} ${quote(sought)}.${didYouMean(sought, known)}`;
}
