import { sleep } from '@tailrace/platform';
import { type ElectLeaderRequest, type ElectLeaderResponse, NO_LEADER } from '@tailrace/rpc';
import type { BrokerManager } from '../brokers/broker-manager.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import type { ReplicaEnds } from '../partitions/replica-ends.js';
import { existingPartition } from '../topics/look-up.js';
import { decideForcedElection, decideVacancy, isAwaited, standingsOf } from './forced-election.js';

const ENDS_WAIT_MS = 3_000;
const POLL_MS = 50;

/** Answers `cluster elect`. */
export class ForcedElections {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #brokers: BrokerManager;
  readonly #ends: ReplicaEnds;

  constructor(
    options: ControllerOptions,
    state: ClusterState,
    writer: MetadataWriter,
    brokers: BrokerManager,
    ends: ReplicaEnds,
  ) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#brokers = brokers;
    this.#ends = ends;
  }

  async elect(request: ElectLeaderRequest, signal: AbortSignal): Promise<ElectLeaderResponse> {
    const { platform } = this.#options;
    const options = { essential: true, signal };
    await this.#writer.submit((state) => decideVacancy(state, request), options);
    for (let waitedMs = 0; waitedMs < ENDS_WAIT_MS && this.#awaitsEnds(request); waitedMs += POLL_MS) {
      await sleep(platform.clock, POLL_MS, signal);
    }
    const outcome = await this.#writer.submit(
      (state) => decideForcedElection(state, request, this.#ends),
      options,
    );
    if (outcome.elected) await this.#brokers.awaitApplied(signal);
    return outcome;
  }

  #awaitsEnds(request: ElectLeaderRequest): boolean {
    const partition = existingPartition(this.#state, request);
    return partition.leader === NO_LEADER && standingsOf(this.#state, partition, this.#ends).some(isAwaited);
  }
}
