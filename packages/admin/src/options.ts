import { CLIENT_RULES, type ClientOptions, checkValue, is, type Rules } from '@tailrace/connection';
import { checkSettingName, checkTopicConfig, MAX_PARTITIONS } from '@tailrace/rpc';
import type { Move } from './moves.js';

export interface AdminOptions extends ClientOptions {
  /** The controllers' addresses, in the same form as `brokers`. Default: those that the brokers name. */
  readonly admin?: string | readonly string[] | undefined;
}

export interface AdminCallOptions {
  /** Stops the wait. A change that has reached the controller may still be made. */
  readonly signal?: AbortSignal | undefined;
}

export interface TopicSpec {
  readonly name: string;
  /** Default: 1. */
  readonly partitions?: number | undefined;
  /** Default: the cluster's default replica count. */
  readonly replicas?: number | undefined;
  /** Settings under Kafka's names, as in `{ 'retention.ms': '7d' }`. */
  readonly config?: Readonly<Record<string, string | number>> | undefined;
  /** Succeed, and change nothing, when the topic exists. */
  readonly ifNotExists?: boolean | undefined;
}

export interface TopicChanges {
  /** `null` takes a setting back to its default. Settings that are not named keep their values. */
  readonly config?: Readonly<Record<string, string | number | null>> | undefined;
  /** The new total, which cannot be lower. It changes which partition a key goes to. */
  readonly partitions?: number | undefined;
  /** The new replica count. Each partition gets there by a move. */
  readonly replicas?: number | undefined;
}

export interface PartitionName {
  readonly topic: string;
  readonly partition: number;
}

export interface OffsetsOptions extends AdminCallOptions {
  /** Default: all. */
  readonly partitions?: readonly number[] | undefined;
  /** Also finds the first record at or after this time, in milliseconds since 1970. */
  readonly timestamp?: number | undefined;
  /** Also gives each partition's `timestampBound`. */
  readonly withTimestampBound?: boolean | undefined;
}

export interface RecordDeletion extends PartitionName {
  /** The first offset to keep. */
  readonly beforeOffset: number;
}

export interface Assignment extends PartitionName {
  /** Broker ids, preferred leader first. */
  readonly replicas: readonly number[];
}

export interface TransactionListOptions extends AdminCallOptions {
  /** Only those that are open, committing or aborting. */
  readonly unfinished?: boolean | undefined;
}

export interface TopicFilterOptions extends AdminCallOptions {
  /** Default: every topic. */
  readonly topic?: string | undefined;
}

export interface MoveProgress {
  readonly moves: readonly Move[];
  /** With `emptying`: the replicas that are still on that broker. */
  readonly replicasLeft: number | undefined;
}

export interface MoveWaitOptions extends TopicFilterOptions {
  /** Waits only for this partition of `topic`. */
  readonly partition?: number | undefined;
  /** Waits until this broker holds no replicas. */
  readonly emptying?: number | undefined;
  /** Called a few times a second. */
  readonly onProgress?: ((progress: MoveProgress) => void) | undefined;
}

export interface DrainOptions extends AdminCallOptions {
  /** Stops draining, so that the broker takes replicas again. */
  readonly undo?: boolean | undefined;
}

export interface DataLossOptions extends AdminCallOptions {
  /** Goes ahead although acknowledged records may be lost. */
  readonly acceptDataLoss?: boolean | undefined;
}

export interface ElectionOptions extends DataLossOptions {
  /** Default: the live replica with the most recent log. */
  readonly broker?: number | undefined;
}

export const ADMIN_RULES: Rules<AdminOptions> = {
  ...CLIENT_RULES,
  admin: {
    ...CLIENT_RULES.brokers,
    isRequired: false,
    expected: "one or more addresses, such as '127.0.0.1:9190'",
  },
};

export const CALL_RULES: Rules<AdminCallOptions> = { signal: is.signal };

export const BROKER_ID = is.integer(0, 2 ** 31 - 1);
export const PARTITION = is.integer(0, MAX_PARTITIONS - 1);

export const TOPIC_RULES: Rules<TopicSpec> = {
  name: is.required(is.text),
  partitions: is.integer(1, MAX_PARTITIONS),
  replicas: is.integer(1, 2 ** 15 - 1),
  config: is.object,
  ifNotExists: is.boolean,
};

export const CHANGE_RULES: Rules<TopicChanges> = {
  config: is.object,
  partitions: TOPIC_RULES.partitions,
  replicas: TOPIC_RULES.replicas,
};

export const PARTITION_RULES: Rules<PartitionName> = {
  topic: is.required(is.text),
  partition: is.required(PARTITION),
};

export const DELETION_RULES: Rules<RecordDeletion> = {
  ...PARTITION_RULES,
  beforeOffset: is.required(is.integer(0)),
};

export const ASSIGNMENT_RULES: Rules<Assignment> = {
  ...PARTITION_RULES,
  replicas: is.required(is.listOf(BROKER_ID)),
};

export const OFFSETS_RULES: Rules<OffsetsOptions> = {
  ...CALL_RULES,
  partitions: is.listOf(PARTITION),
  timestamp: is.integer(0),
  withTimestampBound: is.boolean,
};

export const TRANSACTION_LIST_RULES: Rules<TransactionListOptions> = {
  ...CALL_RULES,
  unfinished: is.boolean,
};

export const TOPIC_FILTER_RULES: Rules<TopicFilterOptions> = { ...CALL_RULES, topic: is.text };

export const WAIT_RULES: Rules<MoveWaitOptions> = {
  ...TOPIC_FILTER_RULES,
  partition: PARTITION,
  emptying: BROKER_ID,
  onProgress: is.function,
};

export const DRAIN_RULES: Rules<DrainOptions> = { ...CALL_RULES, undo: is.boolean };

export const DATA_LOSS_RULES: Rules<DataLossOptions> = { ...CALL_RULES, acceptDataLoss: is.boolean };

export const ELECTION_RULES: Rules<ElectionOptions> = { ...DATA_LOSS_RULES, broker: BROKER_ID };

const SETTING_VALUE = is.either(is.text, is.integer(-1), is.oneOf(null));

/** Checks settings before anything is sent, and parts those with a value from those without. */
export function splitConfig(config: TopicChanges['config'] = {}): {
  set: Record<string, string>;
  reset: string[];
} {
  const set: Record<string, string> = {};
  const reset: string[] = [];
  for (const [name, value] of Object.entries(config)) {
    checkSettingName(name);
    checkValue(`The setting ${name}`, value, SETTING_VALUE);
    if (value === null) reset.push(name);
    else set[name] = String(value);
  }
  return { set: checkTopicConfig(set), reset };
}
