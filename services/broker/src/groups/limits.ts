import { TailraceError } from '@tailrace/errors';
import { type Blockage, checkTopicName, type MemberTerms, quote } from '@tailrace/rpc';

export const MAX_NAME_BYTES = 255;
const HOUR_MS = 60 * 60 * 1000;
export const MIN_TIMEOUT_MS = 100;
export const MAX_SESSION_TIMEOUT_MS = HOUR_MS;
export const MAX_RELEASE_TIMEOUT_MS = 24 * HOUR_MS;

/**
 * Together they keep any one change to a group within one batch, and its assignment quick. That holds for the end of a
 * transaction, and for the group's deletion once nothing is pending.
 */
export const MAX_COUNTS = {
  members: 2000,
  'topics by name': 10_000,
  patterns: 100,
  partitions: 50_000,
  'offsets in open transactions': 25_000,
  'bytes of metadata in open transactions': 4 * 2 ** 20,
  'members times topics': 500_000,
  'protocols for a member': 100,
  'bytes of protocol metadata': 16 * 2 ** 20,
} as const;

export const MAX_GROUPS_PER_COORDINATOR = 100_000;
/** Leaving needs no join, so nothing else bounds the ids that are remembered. */
const MAX_DEPARTURES_PER_COORDINATOR = 100_000;

export function checkDepartureCount(count: number): void {
  if (count < MAX_DEPARTURES_PER_COORDINATOR) return;
  throw new TailraceError(
    'UNAVAILABLE',
    `${count} members have left this coordinator's groups in the last minutes, and it takes no new ones until it has ` +
      'forgotten some. Look for a consumer that restarts in a loop.',
  );
}

const MAX_BLOCKAGES = 1000;
const MAX_ERROR_LENGTH = 1000;

/** Blockages only inform, so too much of them is no reason to refuse a heartbeat. Only a real topic's id has a known length. */
export function boundedBlockages(
  blockages: readonly Blockage[],
  isTopic: (id: string) => boolean,
): Blockage[] {
  return blockages
    .slice(0, MAX_BLOCKAGES)
    .filter(({ topicId }) => isTopic(topicId))
    .map((each) => ({
      ...each,
      lastError: Buffer.from(each.lastError.slice(0, MAX_ERROR_LENGTH)).toString(),
    }));
}

export function outgrown(group: string, leftOutCount: number): string {
  return (
    `The topics of the group ${quote(group)} have grown past ${MAX_COUNTS.partitions} partitions or ` +
    `${MAX_COUNTS['members times topics']} members times topics, so no member reads ${leftOutCount} of their ` +
    'partitions. Use several groups.'
  );
}

export function checkCount(group: string, what: keyof typeof MAX_COUNTS, count: number): void {
  if (count <= MAX_COUNTS[what]) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A group has at most ${MAX_COUNTS[what]} ${what}, and ${quote(group)} would have ${count}. Use several groups.`,
  );
}

export function checkName(what: string, name: string, minBytes = 1): void {
  const sizeBytes = Buffer.byteLength(name);
  if (sizeBytes >= minBytes && sizeBytes <= MAX_NAME_BYTES) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `${quote(name)} cannot be ${what}. Give one of 1 to ${MAX_NAME_BYTES} bytes.`,
  );
}

export function checkTerms(group: string, terms: MemberTerms | undefined): asserts terms is MemberTerms {
  if (!terms || (terms.topics.length + terms.patterns.length === 0 && !terms.kafka))
    throw new TailraceError('INVALID_ARGUMENT', 'A member joins with at least one topic or pattern.');
  checkCount(group, 'topics by name', terms.topics.length);
  checkCount(group, 'patterns', terms.patterns.length);
  for (const topic of terms.topics) checkTopicName(topic);
  checkName('an instance id', terms.instanceId, 0);
  checkName('a client id', terms.clientId, 0);
  checkTimeout('session', terms.sessionTimeoutMs, MAX_SESSION_TIMEOUT_MS);
  checkTimeout('release', terms.releaseTimeoutMs, MAX_RELEASE_TIMEOUT_MS);
}

function checkTimeout(what: string, timeoutMs: number, maxMs: number): void {
  if (timeoutMs >= MIN_TIMEOUT_MS && timeoutMs <= maxMs) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A member's ${what} timeout cannot be ${timeoutMs} ms. Give one from ${MIN_TIMEOUT_MS} to ${maxMs} ms.`,
  );
}
