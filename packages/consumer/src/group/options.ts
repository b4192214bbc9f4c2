import { type ClientOptions, is, type Rules } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { MemberTerms } from '@tailrace/rpc';
import type { TopicChoice, TopicPartition } from '../options.js';
import { toRe2 } from './patterns.js';

export interface GroupOptions {
  /** Shares the partitions with the other consumers of this name, and keeps positions on the brokers. */
  readonly group?: string | undefined;
  /** Makes the member static: a successor with the same id takes over its partitions, and nobody else's move. */
  readonly instanceId?: string | undefined;
  /** How long the group waits for a member that has gone silent. Default: 15 seconds. */
  readonly sessionTimeoutMs?: number | undefined;
  /** How long a loop may go without asking for more before the member leaves the group. Default: 5 minutes. */
  readonly maxIdleMs?: number | undefined;
  /** Runs before the first record of these partitions. It may seek and commit. */
  readonly onAssign?: ((partitions: TopicPartition[]) => unknown) | undefined;
  /** Runs once work on these partitions has ended. It may commit, unless they were `lost` and not handed over. */
  readonly onRevoke?:
    | ((partitions: TopicPartition[], how: { readonly lost: boolean }) => unknown)
    | undefined;
}

export interface GroupSettings extends Pick<GroupOptions, 'onAssign' | 'onRevoke'> {
  readonly name: string;
  readonly terms: MemberTerms;
  readonly maxIdleMs: number;
}

const HOUR_MS = 3_600_000;
/** For `run` to drain, `onRevoke` and the last commit, on top of what a loop may take over one batch. */
const RELEASE_MARGIN_MS = 60_000;

export const GROUP_RULES: Rules<GroupOptions> = {
  group: is.text,
  instanceId: is.text,
  sessionTimeoutMs: is.integer(1000, HOUR_MS),
  maxIdleMs: is.integer(1, 23 * HOUR_MS),
  onAssign: is.function,
  onRevoke: is.function,
};

/** Fills in the defaults, once the options have passed `GROUP_RULES`. */
export function groupSettings(
  options: GroupOptions & Pick<ClientOptions, 'clientId'>,
  topics: readonly TopicChoice[],
  patterns: readonly RegExp[],
): GroupSettings | undefined {
  const { group, instanceId = '', clientId = '', sessionTimeoutMs = 15_000, maxIdleMs = 300_000 } = options;
  if (group === undefined) {
    const [pattern] = patterns;
    if (pattern) throw needsGroup(`The topic pattern ${pattern}`);
    const stray = (['instanceId', 'onAssign', 'onRevoke'] as const).find((name) => options[name]);
    if (stray) throw needsGroup(`The Consumer option ${stray}`);
    return undefined;
  }
  const chosen = topics.find(({ partitions }) => partitions);
  if (chosen) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `A group shares out partitions by itself. Leave out the partitions of ${JSON.stringify(chosen.topic)}, or the group.`,
    );
  }
  const terms = {
    topics: topics.map(({ topic }) => topic),
    patterns: patterns.map(toRe2),
    instanceId,
    clientId,
    sessionTimeoutMs,
    releaseTimeoutMs: maxIdleMs + RELEASE_MARGIN_MS,
    kafka: undefined,
  };
  return { name: group, terms, maxIdleMs, onAssign: options.onAssign, onRevoke: options.onRevoke };
}

export function needsGroup(subject: string): TailraceError {
  return new TailraceError(
    'INVALID_ARGUMENT',
    `${subject} needs a group. Give the Consumer the option group.`,
  );
}
