import { invariant } from '@tailrace/errors';
import { secondsSince } from '../drivers/commands.js';
import type { Topic } from '../harness/rig.js';
import type { Server } from '../harness/server.js';
import type { Site } from './survey.js';

/** Has a new producer write a record to every partition. Gives the seconds from `startMs` until all are acknowledged. */
export async function reachEveryPartition({ rig }: Site, topic: Topic, startMs: number): Promise<number> {
  const { driver } = rig.deployment;
  const { payloadPath, partitions } = topic.load;
  await driver.call('startSteady', { topic: topic.name, payloadPath, partitions, recordsPerSecond: 1 });
  const seconds = secondsSince(startMs);
  const { records, errors } = await driver.call('stopSteady', {});
  if (errors.length > 0) throw new Error(`${errors.length} sends failed. The first: ${errors[0]}`);
  topic.acknowledged.push(records);
  return seconds;
}

export function brokerOf({ rig }: Site, id = 1): Server {
  const broker = rig.deployment.brokers[id - 1];
  invariant(broker, `there is a broker ${id}`);
  return broker;
}

/** Kills the only broker, and gives the seconds from its launch until every partition has taken a record. */
export async function crashAndRestart(site: Site, topic: Topic): Promise<number> {
  const broker = brokerOf(site);
  await broker.stop('SIGKILL');
  const startMs = performance.now();
  await broker.startAgain();
  return reachEveryPartition(site, topic, startMs);
}
