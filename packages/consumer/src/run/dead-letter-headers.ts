import type { Header } from '@tailrace/records';

/** The headers that follow a dead letter's own, in this order. Their values are text, and numbers are decimal. */
export const DEAD_LETTER_HEADERS = Object.freeze({
  topic: 'tailrace.dead.topic',
  partition: 'tailrace.dead.partition',
  offset: 'tailrace.dead.offset',
  /** Null for a consumer without a group. */
  group: 'tailrace.dead.group',
  attempts: 'tailrace.dead.attempts',
  error: 'tailrace.dead.error',
});

/** What a dead letter's headers say. */
export type Death = Readonly<Record<keyof typeof DEAD_LETTER_HEADERS, string | null>>;

const FIELDS = Object.entries(DEAD_LETTER_HEADERS);

/** A letter's last death. Undefined for a record that is no dead letter. */
export function deathOf({ headers }: { readonly headers: readonly Header[] }): Death | undefined {
  const last = headers.slice(-FIELDS.length);
  if (!FIELDS.every(([, name], index) => last[index]?.key === name)) return undefined;
  return Object.fromEntries(
    FIELDS.map(([field], index) => [field, last[index]?.value?.toString() ?? null]),
  ) as Death;
}
