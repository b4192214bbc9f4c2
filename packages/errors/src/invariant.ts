/** A bug in Tailrace itself, never bad input. It is not handled: it stops the process. */
export class InvariantViolation extends Error {
  override readonly name = 'InvariantViolation';
}

export function invariant(condition: unknown, expectation: string): asserts condition {
  if (!condition) throw new InvariantViolation(`Tailrace has a bug. Expected: ${expectation}`);
}
