import { is, type Rules, SEEK_TARGET_RULE, type SeekTarget } from '@tailrace/connection';
import type { ResetGroupRequest } from '@tailrace/rpc';
import { type AdminCallOptions, CALL_RULES, PARTITION } from './options.js';

export interface ResetSpec {
  readonly group: string;
  /** Default: every topic of the group. With a topic, the group need not exist yet. */
  readonly topic?: string | undefined;
  /** Of `topic`. Default: all. */
  readonly partition?: number | undefined;
  readonly to: SeekTarget;
  /** Without this, nothing changes. */
  readonly execute?: boolean | undefined;
}

export interface ReplaySpec {
  /** The dead-letter topic. */
  readonly from: string;
  /** The topic to write to, which must exist. */
  readonly to: string;
  /** Replays only the records that died in this topic. */
  readonly sourceTopic?: string | undefined;
  /** Also replays what earlier replays to this destination did. */
  readonly startOver?: boolean | undefined;
}

export interface ReplayCounts {
  /** Records that the destination has acknowledged. */
  readonly replayedCount: number;
  /** Records from other topics than `sourceTopic`, and those that a replay with another filter had sent. */
  readonly skippedCount: number;
}

export interface Replay extends ReplayCounts {
  /** The group that remembers how far the replay has come. */
  readonly group: string;
}

export interface ReplayOptions extends AdminCallOptions {
  /** Called after each batch. */
  readonly onProgress?: ((counts: ReplayCounts) => void) | undefined;
}

export const RESET_RULES: Rules<ResetSpec> = {
  group: is.required(is.text),
  topic: is.text,
  partition: PARTITION,
  to: is.required(SEEK_TARGET_RULE),
  execute: is.boolean,
};

export const REPLAY_SPEC_RULES: Rules<ReplaySpec> = {
  from: is.required(is.text),
  to: is.required(is.text),
  sourceTopic: is.text,
  startOver: is.boolean,
};

export const REPLAY_RULES: Rules<ReplayOptions> = { ...CALL_RULES, onProgress: is.function };

export function resetRequestOf({
  group,
  topic = '',
  partition,
  to,
  execute = false,
}: ResetSpec): ResetGroupRequest {
  const request = { group, topic, partition, execute };
  if (typeof to === 'string') return { ...request, [to]: true };
  return 'offset' in to ? { ...request, ...to } : { ...request, timestamp: Number(to.timestamp) };
}
