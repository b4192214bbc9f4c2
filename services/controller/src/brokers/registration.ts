import { TailraceError } from '@tailrace/errors';
import type { Broker, Endpoint, RegisterRequest } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';

// Together these keep a broker's record within what one etcd transaction takes.
const MAX_SHARDS = 1024;
const LABEL = /^[^\p{Cc}"\\]{0,255}$/u;
const HOST = /^[\w.:%-]{1,255}$/;

export interface BrokerRun {
  readonly brokerId: number;
  readonly brokerEpoch: number;
}

/** Starts a run of the broker, and a new leadership of each partition that it leads. */
export function decideRegistration(state: ClusterState, request: RegisterRequest): Decision<Broker> {
  checkFields(request);
  checkIdentity(state, request);
  const { brokerId: id, directoryId, rack, shards } = request;
  const broker = { id, epoch: state.cluster.lastBrokerEpoch + 1, directoryId, rack, shards, live: true };
  const partitions = state
    .partitions()
    .filter((partition) => partition.leader === id)
    .map((partition) => ({
      ...partition,
      leaderEpoch: partition.leaderEpoch + 1,
      partitionEpoch: partition.partitionEpoch + 1,
    }));
  return { change: { brokers: [broker], partitions }, result: broker };
}

/** A broker that is not live keeps its partitions: none has another replica to take over. */
export function decideLiveness(state: ClusterState, run: BrokerRun, live: boolean): Decision<boolean> {
  const broker = currentRun(state, run);
  return broker.live === live
    ? { result: false }
    : { change: { brokers: [{ ...broker, live }] }, result: true };
}

export function currentRun(state: ClusterState, { brokerId, brokerEpoch }: BrokerRun): Broker {
  const broker = state.brokers.get(brokerId);
  if (broker?.epoch === brokerEpoch) return broker;
  throw new TailraceError(
    'STALE_BROKER_EPOCH',
    broker
      ? `Broker ${brokerId} has epoch ${broker.epoch}, not ${brokerEpoch}: another run of it has registered.`
      : `Broker ${brokerId} is not registered in cluster ${state.cluster.id}.`,
  );
}

function checkFields({ brokerId, clusterId, directoryId, rack, shards }: RegisterRequest): void {
  const refuse = (reason: string) =>
    new TailraceError('INVALID_ARGUMENT', `Broker ${brokerId} cannot register: ${reason}.`);
  const usable = (endpoint: Endpoint | undefined) =>
    endpoint !== undefined && HOST.test(endpoint.host) && endpoint.port >= 1 && endpoint.port <= 65535;

  if (!Number.isInteger(brokerId) || brokerId < 0 || brokerId >= 2 ** 31) {
    throw refuse(`its id must be a whole number from 0 to ${2 ** 31 - 1}`);
  }
  if (!/^[0-9a-f]{32}$/.test(directoryId) || !/^([0-9a-f]{32})?$/.test(clusterId)) {
    throw refuse('directory and cluster ids are 32 hex digits');
  }
  if (!LABEL.test(rack)) throw refuse('its rack must be up to 255 characters of plain text');
  if (shards.length < 1 || shards.length > MAX_SHARDS) throw refuse(`it must have 1 to ${MAX_SHARDS} shards`);
  if (!shards.every(({ main, external }) => usable(main) && (external === undefined || usable(external)))) {
    throw refuse('each shard must advertise a host name or IP address, and a port');
  }
}

function checkIdentity(
  state: ClusterState,
  { brokerId, clusterId, directoryId, shards }: RegisterRequest,
): void {
  const refuse = (message: string) => new TailraceError('WRONG_DATA_DIRECTORY', message);
  if (clusterId !== '' && clusterId !== state.cluster.id) {
    throw refuse(
      `The data directory of broker ${brokerId} belongs to cluster ${clusterId}, and this controller runs cluster ` +
        `${state.cluster.id}. Point the broker at its own cluster's controllers, or give it an empty directory.`,
    );
  }

  const known = state.brokers.get(brokerId);
  if (!known) return;
  const held = state.shardReplicas(known).reduce((sum, count) => sum + count, 0);
  if (held === 0 && !known.live) return;
  const standing = held > 0 ? `holds ${held} ${held === 1 ? 'partition' : 'partitions'}` : 'is running';
  if (directoryId !== known.directoryId) {
    throw refuse(
      `Broker ${brokerId} ${standing} in data directory ${known.directoryId}, and this is another one (${directoryId}). ` +
        'Start it with its own data directory, or give this broker an unused id.',
    );
  }
  if (shards.length < known.shards.length) {
    throw refuse(
      `Broker ${brokerId} ${standing} with ${known.shards.length} shards, and cannot come back with ${shards.length}. ` +
        `Start it with ${known.shards.length} shards.`,
    );
  }
}
