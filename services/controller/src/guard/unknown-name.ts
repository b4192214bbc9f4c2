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
    super(kind.unknownCode, `There is no ${kind.noun} ${quote(sought)}.${didYouMean(sought, known)}`);
    this.#kind = kind;
    this.#sought = sought;
    this.#known = known;
  }

  shownTo(asker: Asker): UnknownNameError {
    const visible = this.#known.filter((name) => asker.may(this.#kind.rightToSee(name)));
    return new UnknownNameError(this.#kind, this.#sought, visible);
  }
}
