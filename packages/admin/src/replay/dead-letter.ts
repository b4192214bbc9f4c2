import { type ConsumerRecord, DEAD_LETTER_HEADERS } from '@tailrace/consumer';
import type { ProducerRecord } from '@tailrace/producer';

const NAMES: readonly string[] = Object.values(DEAD_LETTER_HEADERS);

/** The topic in which the record last died. Undefined for a record that is no dead letter. */
export function sourceOf(letter: ConsumerRecord): string | undefined {
  if (!isDeadLetter(letter)) return undefined;
  return letter.headers.findLast(({ key }) => key === DEAD_LETTER_HEADERS.topic)?.value?.toString();
}

/** The record as it was before its last death. The headers of earlier deaths were its own by then, and stay. */
export function originalOf(letter: ConsumerRecord): ProducerRecord {
  const { key, value, timestamp, headers } = letter;
  return { key, value, timestamp, headers: isDeadLetter(letter) ? headers.slice(0, -NAMES.length) : headers };
}

function isDeadLetter({ headers }: ConsumerRecord): boolean {
  return NAMES.every((name, index) => headers.at(index - NAMES.length)?.key === name);
}
