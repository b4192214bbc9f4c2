import { join } from 'node:path';
import { invariant } from '@tailrace/errors';
import type { Settings } from '../drivers/commands.js';
import type { Context } from '../experiments/experiment.js';
import type { Lab } from '../harness/lab.js';
import { PROFILES } from '../paths.js';
import type { ProductName } from '../systems.js';
import type { Workload } from '../workloads.js';
import { deployCeiling } from './ceiling.js';
import { deployKafka } from './kafka/deploy.js';
import { deployKafkaForNode } from './kafka/node-clients.js';
import type { Deployment } from './product.js';
import { deploySecured } from './secured.js';
import { deployTailrace, deployTailraceCluster, type TailraceVariant } from './tailrace.js';

/** Launches as many of a product's brokers as the workload asks for. */
export function deploy(
  lab: Lab,
  product: ProductName,
  { name, brokers, overTls }: Workload,
  { options, kafka }: Context,
  kafkaSettings?: Settings,
  variant: TailraceVariant = {},
): Promise<Deployment> {
  const profileFolder = options.cpuProf ? join(PROFILES, name) : undefined;
  if (overTls) return deploySecured(lab, product, profileFolder, kafka?.jvm);
  switch (product) {
    case 'tailrace':
      if (brokers === 1 && !variant.shards) return deployTailrace(lab, profileFolder, undefined, variant);
      return deployTailraceCluster(lab, profileFolder, brokers, variant);
    case 'java-on-tailrace':
      invariant(kafka && brokers === 1, "Kafka's client is tuned, and runs against one broker");
      return deployTailrace(lab, profileFolder, kafka.jvm);
    case 'kafka':
      invariant(kafka, 'Kafka is tuned before it is measured');
      return deployKafka(lab, kafka.jvm, brokers, kafkaSettings);
    case 'kafkajs':
    case 'platformatic':
      invariant(kafka && brokers === 1, 'Kafka is tuned, and its Node clients run against one broker');
      return deployKafkaForNode(lab, kafka.jvm, product);
    case 'ceiling':
      return deployCeiling(lab);
  }
}
