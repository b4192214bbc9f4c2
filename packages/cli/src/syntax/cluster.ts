import type { Command } from 'commander';
import { brokerId, flag } from './flags.js';
import { command, detach, adminClient as shared } from './shared.js';

const acceptDataLoss = flag('--accept-data-loss', 'go ahead although acknowledged records may be lost');

export function addClusterCommands(cluster: Command): void {
  addInspection(cluster);
  addMoves(cluster);
  addDisasters(cluster);
}

function addInspection(cluster: Command): void {
  command(cluster, 'status', 'show the brokers, and the partitions that need attention', [
    flag('--check', 'fail unless every broker is live and every replica is in sync'),
    ...shared,
  ]).action(async (given) => (await import('../commands/cluster-status.js')).status(given));

  command(cluster, 'watch', 'print changes to brokers, topics and partitions as they happen', shared).action(
    async (given) => (await import('../commands/cluster-watch.js')).watch(given),
  );
}

function addMoves(cluster: Command): void {
  const load = () => import('../commands/moves.js');

  command(cluster, 'rebalance', 'even out replicas and leaders over the brokers', [detach, ...shared]).action(
    async (given) => (await load()).rebalance(given),
  );

  command(cluster, 'drain <broker>', 'move every replica off a broker', [
    flag('--undo', 'stop draining, so that the broker takes replicas again'),
    detach,
    ...shared,
  ]).action(async (broker, given) => (await load()).drain(broker, given));

  command(cluster, 'moves [topic]', 'list the partitions that are moving', [
    flag('--wait', 'show their progress until none is left'),
    ...shared,
  ]).action(async (topic, given) => (await load()).list(topic, given));

  command(
    cluster,
    'cancel <topic> <partition>',
    'send a moving partition back to where it was',
    shared,
  ).action(async (topic, partition, given) => (await load()).cancel({ topic, partition }, given));
}

function addDisasters(cluster: Command): void {
  const load = () => import('../commands/disasters.js');

  command(cluster, 'remove <broker>', 'forget a dead or drained broker, and replace its replicas', [
    acceptDataLoss,
    ...shared,
  ]).action(async (broker, given) => (await load()).remove(broker, given));

  command(
    cluster,
    'elect <topic> <partition>',
    'show the replicas of a leaderless partition, or make one lead',
    [
      acceptDataLoss,
      flag(
        '--leader <broker>',
        'the replica to elect (default: the live one with the most recent log)',
        brokerId,
      ),
      ...shared,
    ],
  ).action(async (topic, partition, given) => (await load()).elect({ topic, partition }, given));

  command(cluster, 'recover', 'rebuild the metadata from the brokers after etcd was lost or restored', [
    acceptDataLoss,
    ...shared,
  ]).action(async (given) => (await load()).recover(given));
}
