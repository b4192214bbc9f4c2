export type ViolationKind =
  | 'lost'
  | 'duplicated'
  | 'reordered'
  | 'misplaced'
  | 'phantom'
  | 'damaged'
  | 'gap'
  | 'diverged'
  | 'end went backwards'
  | 'skipped'
  | 'overlapped'
  | 'two owners'
  | 'unfenced commit'
  | 'commit went backwards'
  | 'resurrected'
  | 'aborted read'
  | 'torn'
  | 'wrong total'
  | 'no progress'
  | 'unexpected error';

/** A broken promise of the cluster. */
export class Violation extends Error {
  override readonly name = 'Violation';
  readonly kind: ViolationKind;

  constructor(kind: ViolationKind, message: string, options?: ErrorOptions) {
    super(`${kind}: ${message}`, options);
    this.kind = kind;
  }
}
