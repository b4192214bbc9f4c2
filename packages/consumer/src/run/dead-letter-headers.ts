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
