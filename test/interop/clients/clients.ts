import type { Compression } from '@tailrace/records';
import { goDriver, javaDriver, nodeDriver, pythonDriver } from './install.js';
import {
  franzSettings,
  javaSettings,
  kafkajsSettings,
  type Login,
  librdkafkaSettings,
  platformaticSettings,
} from './logins.js';
import type { SampleName } from './samples.js';

/** Each names what the client itself cannot do, against any broker, and why. */
type Limits = Partial<Record<SampleName | Compression, string>>;

export interface Client {
  readonly name: string;
  readonly command: readonly string[];
  readonly settingsFor: (login: Login) => object;
  readonly idempotentByDefault: boolean;
  /** What its consumer tells the application when a broker dies. Most say nothing. */
  readonly failoverError?: RegExp;
  /** Which of Kafka's protocols its transactions use. kcat has no more than one transaction a run, and a test to itself. */
  readonly transactions?: 'newer' | 'older';
  /** Of a producer's aborted transactions in one fetch, it drops only the last. */
  readonly readsOneAbortPerProducer?: boolean;
  readonly cannotChangeTopics?: string;
  readonly cannotWrite?: Limits;
  readonly cannotRead?: Limits;
}

const KAFKAJS_LIMITS: Limits = {
  snappy: 'it needs a plug-in',
  lz4: 'it needs a plug-in',
  zstd: 'it needs a plug-in',
  'interleaved headers': 'it keeps headers in an object, by name',
};

export const JAVA: Client = {
  name: 'java-classic',
  command: javaDriver('classic'),
  settingsFor: javaSettings,
  transactions: 'newer',
  idempotentByDefault: true,
};

export const FRANZ_GO: Client = {
  name: 'franz-go',
  command: goDriver,
  settingsFor: franzSettings,
  transactions: 'newer',
  idempotentByDefault: true,
};

export const CLIENTS: readonly Client[] = [
  JAVA,
  {
    name: 'java-consumer',
    command: javaDriver('consumer'),
    settingsFor: javaSettings,
    transactions: 'newer',
    idempotentByDefault: true,
  },
  {
    name: 'kcat',
    command: nodeDriver('kcat'),
    settingsFor: librdkafkaSettings,
    idempotentByDefault: false,
    cannotChangeTopics: 'it only lists them',
    cannotWrite: {
      timestamps: 'it has no flag for them',
      'timestamps years apart': 'it has no flag for them',
    },
  },
  {
    name: 'confluent-kafka',
    command: pythonDriver,
    settingsFor: librdkafkaSettings,
    transactions: 'older',
    idempotentByDefault: false,
  },
  FRANZ_GO,
  {
    name: 'kafkajs',
    command: nodeDriver('kafkajs'),
    settingsFor: kafkajsSettings,
    transactions: 'older',
    idempotentByDefault: false,
    cannotWrite: { ...KAFKAJS_LIMITS, 'null headers': 'its encoder throws' },
    cannotRead: KAFKAJS_LIMITS,
  },
  {
    name: 'platformatic',
    command: nodeDriver('platformatic'),
    settingsFor: platformaticSettings,
    transactions: 'older',
    idempotentByDefault: false,
    // Its fetches are retried for 3 s against one broker, and then end the stream. The driver opens another.
    failoverError: /fetch failed \d times/,
    readsOneAbortPerProducer: true,
    cannotWrite: { 'timestamps years apart': 'it garbles a delta of more than 31 bits' },
  },
];
