import { type ConsumerRecord, DEAD_LETTER_HEADERS, deathOf } from '@tailrace/consumer';
import type { ProducerRecord } from '@tailrace/producer';

const HEADER_COUNT = Object.keys(DEAD_LETTER_HEADERS).length;

/** The topic in which the record last died. Undefined for a record that is no dead letter. */
export function sourceOf(letter: ConsumerRecord): string | undefined {
  return deathOf(letter)?.topic ?? undefined;
}

/** The record as it was before its last death. The headers of earlier deaths were its own by then, and stay. */
export function originalOf(letter: ConsumerRecord): ProducerRecord {
  const { key, value, timestamp, headers } = letter;
  return { key, value, timestamp, headers: deathOf(letter) ? headers.slice(0, -HEADER_COUNT) : headers };
}
