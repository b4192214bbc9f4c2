import type { Settings } from './drivers/commands.js';

export type ProductName = 'tailrace' | 'kafka' | 'java-on-tailrace' | 'ceiling';

/** One way of using a product. The systems of a product share its processes. */
interface System {
  readonly title: string;
  readonly product: ProductName;
  readonly topicConfig?: Readonly<Record<string, string>>;
  readonly producerSettings?: Settings;
  readonly consumerSettings?: Settings;
  /** For Kafka's Java client: the system whose sweep gives its settings. */
  readonly sweptOn?: SystemName;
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
  ceiling: { title: 'Ceiling', product: 'ceiling' },
};

export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];
