import { hasCode, TailraceError } from '@tailrace/errors';
import { sleep } from '@tailrace/platform';
import type {
  OfferRecoveryRequest,
  OfferRecoveryResponse,
  RecoverClusterRequest,
  RecoverClusterResponse,
} from '@tailrace/rpc';
import { checkRegistrationFields } from '../brokers/registration-fields.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import { Offers } from './offers.js';
import { decideRecovery } from './rebuild.js';
import type { StoreGuard } from './store-guard.js';

/** Long enough for every running broker to find this controller, be refused, and send its inventory. */
const GATHER_MS = 3_000;

/** Collects what brokers know while the store is behind, and answers `cluster recover`. */
export class RecoveryManager {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #guard: StoreGuard;
  readonly #offers = new Offers();
  /** When this term began, or last received an inventory. */
  #lastNewsAtMs: number;

  constructor(options: ControllerOptions, state: ClusterState, writer: MetadataWriter, guard: StoreGuard) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#guard = guard;
    this.#lastNewsAtMs = this.#nowMs();
  }

  status(): { needsRecovery: boolean; waitingBrokerIds: number[] } {
    const needsRecovery = this.#state.cluster.behind !== undefined;
    const offers = needsRecovery ? this.#offers.current(this.#nowMs()) : [];
    return { needsRecovery, waitingBrokerIds: offers.map(({ broker }) => broker.brokerId) };
  }

  async offer({ broker, ...part }: OfferRecoveryRequest): Promise<OfferRecoveryResponse> {
    if (!broker) throw new TailraceError('INVALID_ARGUMENT', 'An offer must say which broker makes it.');
    checkRegistrationFields(broker);
    await this.#guard.admitDirectory(broker).catch((error) => {
      if (!hasCode(error, 'NEEDS_RECOVERY')) throw error;
    });
    if (!this.#state.cluster.behind) return { wantsInventory: false };
    const offer = this.#offers.add(broker, part, this.#nowMs());
    if (part.inventory) this.#lastNewsAtMs = this.#nowMs();
    return { wantsInventory: offer.inventory === undefined };
  }

  async recover(
    { acceptDataLoss }: RecoverClusterRequest,
    signal: AbortSignal,
  ): Promise<RecoverClusterResponse> {
    const { platform, security } = this.#options;
    // A broker that shares no partition with the others would not be missed, so the stragglers get their time.
    await sleep(platform.clock, Math.max(0, this.#lastNewsAtMs + GATHER_MS - this.#nowMs()), signal);
    const outcome = await this.#writer.submit(
      (state) =>
        decideRecovery(state, this.#offers.current(this.#nowMs()), acceptDataLoss, security?.authenticates),
      { essential: true, recovering: true, signal },
    );
    if (outcome.recovered) this.#offers.clear();
    return outcome;
  }

  #nowMs(): number {
    return this.#options.platform.clock.monotonic();
  }
}
