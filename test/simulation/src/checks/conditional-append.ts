import { type DriverOptions, Race } from '@tailrace/checker';
import type { Cluster } from '../cluster/cluster.js';
import { createTopic } from '../cluster/operator.js';

export const RACE_TOPIC = 'race';

export async function startRace(cluster: Cluster, writers: number, clients: DriverOptions): Promise<Race> {
  const { plan, fail } = cluster.world;
  await createTopic(cluster, RACE_TOPIC, 1, { 'segment.bytes': String(plan.segmentBytes) });
  const race = new Race({ ...clients, topic: RACE_TOPIC, writers });
  race.failure.catch(fail);
  return race;
}
