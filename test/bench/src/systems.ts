import type { Settings } from './drivers/commands.js';

/** Each runs against a Kafka of its own. */
export type NodeClientName = 'kafkajs' | 'platformatic';

export type ProductName = 'tailrace' | 'kafka' | 'java-on-tailrace' | NodeClientName | 'ceiling';

/** One way of using a product. The systems of a product share its processes. */
interface System {
  readonly title: string;
  readonly product: ProductName;
  readonly topicConfig?: Readonly<Record<string, string>>;
  readonly producerSettings?: Settings;
  readonly consumerSettings?: Settings;
  /** For Kafka's Java client: the system whose sweep gives its settings. */
  readonly sweptOn?: SystemName;
  readonly oldestNode?: number;
}

export type SystemName =
  | 'tailrace'
  | 'kafka'
  | 'tailrace-callback'
  | 'tailrace-many'
  | 'tailrace-stream'
  | 'tailrace-run'
  | 'tailrace-cli'
  | 'tailrace-java'
  | 'kafka-synced'
  | NodeClientName
  | 'ceiling';

/** In the order in which they take turns. */
export const SYSTEMS: Readonly<Record<SystemName, System>> = {
  tailrace: { title: 'Tailrace', product: 'tailrace', producerSettings: { call: 'send' } },
  kafka: { title: 'Kafka as shipped', product: 'kafka', sweptOn: 'kafka' },
  'tailrace-callback': {
    title: 'Tailrace, callback',
    product: 'tailrace',
    producerSettings: { call: 'callback' },
  },
  'tailrace-many': {
    title: 'Tailrace, sendMany',
    product: 'tailrace',
    producerSettings: { call: 'sendMany' },
  },
  'tailrace-stream': {
    title: 'Tailrace, stream',
    product: 'tailrace',
    producerSettings: { call: 'stream' },
    consumerSettings: { call: 'stream' },
  },
  'tailrace-run': { title: 'Tailrace, run', product: 'tailrace', consumerSettings: { call: 'run' } },
  'tailrace-cli': {
    title: 'Tailrace, CLI',
    product: 'tailrace',
    producerSettings: { call: 'cli' },
    consumerSettings: { call: 'cli' },
  },
  'tailrace-java': { title: 'Tailrace, Java client', product: 'java-on-tailrace', sweptOn: 'kafka' },
  'kafka-synced': {
    title: 'Kafka synced',
    product: 'kafka',
    sweptOn: 'kafka-synced',
    topicConfig: { 'flush.messages': '1' },
  },
  kafkajs: {
    title: 'kafkajs on Kafka',
    product: 'kafkajs',
    producerSettings: { recordsPerCall: 8192, callsInFlight: 2 },
    consumerSettings: { maxBytesPerPartition: 2 ** 20 },
  },
  platformatic: {
    title: 'Platformatic on Kafka',
    product: 'platformatic',
    producerSettings: { recordsPerCall: 2048, callsInFlight: 16 },
    consumerSettings: { maxBytesPerPartition: 2 ** 20 },
    oldestNode: 22,
  },
  ceiling: { title: 'Ceiling', product: 'ceiling' },
};

export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];

export function needsJvm(system: SystemName): boolean {
  return !['tailrace', 'ceiling'].includes(SYSTEMS[system].product);
}

export function runsHere(system: SystemName): boolean {
  return Number.parseInt(process.versions.node, 10) >= (SYSTEMS[system].oldestNode ?? 0);
}
