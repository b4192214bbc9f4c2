const READ_COMMITTED = 1;

export function readsCommitted({ isolationLevel }: { isolationLevel: number }): boolean {
  return isolationLevel === READ_COMMITTED;
}
