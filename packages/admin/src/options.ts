import { CLIENT_RULES, type ClientOptions, checkValue, is, type Rules } from '@tailrace/connection';
import { checkSettingName, checkTopicConfig, MAX_PARTITIONS } from '@tailrace/rpc';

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
  readonly config: Readonly<Record<string, string | number | null>>;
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

export const TOPIC_RULES: Rules<TopicSpec> = {
  name: is.required(is.text),
  partitions: is.integer(1, MAX_PARTITIONS),
  replicas: is.integer(1, 2 ** 15 - 1),
  config: is.object,
  ifNotExists: is.boolean,
};

export const CHANGE_RULES: Rules<TopicChanges> = { config: is.required(is.object) };

const SETTING_VALUE = is.either(is.text, is.integer(-1), is.oneOf(null));

/** Checks settings before anything is sent, and parts those with a value from those without. */
export function splitConfig(config: TopicChanges['config']): {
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
