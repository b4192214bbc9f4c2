import { TailraceError } from '@tailrace/errors';
import type { AbandonShardRequest, BrokerRun, RegisterRequest } from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { ClusterState } from '../metadata/cluster-state.js';
import { checkNotBehind } from '../metadata/history.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import { type Claim, isForeign, signOfLoss } from './signs.js';

/** Checks what each broker remembers against the store, and halts the cluster at the first sign that it is behind. */
export class StoreGuard {
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #logger: Logger;

  constructor(state: ClusterState, writer: MetadataWriter, logger: Logger) {
    this.#state = state;
    this.#writer = writer;
    this.#logger = logger;
  }

  async admitRun(run: BrokerRun | undefined): Promise<void> {
    if (run) await this.#admit({ ...run, seen: run.applied });
  }

  admitDirectory(request: RegisterRequest | AbandonShardRequest): Promise<void> {
    return this.#admit({ ...request, brokerEpoch: request.previousEpoch });
  }

  /**
   * A controller that has been replaced unawares also meets brokers that are ahead of it. Its write fails, which is why
   * nobody is told to recover until the sign has been stored.
   */
  async #admit(claim: Claim): Promise<void> {
    if (this.#state.cluster.behind === undefined && signOfLoss(this.#state, claim)) await this.#halt(claim);
    checkNotBehind(this.#state.cluster);
    if (!isForeign(this.#state, claim)) return;
    throw new TailraceError(
      'NEEDS_RECOVERY',
      `The data directory of broker ${claim.brokerId} belongs to another cluster than ${this.#state.cluster.id}, ` +
        "which this controller runs. Point the broker at its own cluster's controllers, or give it an empty " +
        'directory. To recover its cluster, start controllers on an empty store and run `tailrace cluster recover`.',
    );
  }

  async #halt(claim: Claim): Promise<void> {
    const sign = await this.#writer.submit(
      (state) => {
        const sign = signOfLoss(state, claim);
        if (!sign) return { result: undefined };
        const behind = { sign, wiped: isForeign(state, claim) };
        return { change: { cluster: { ...state.cluster, behind } }, result: sign };
      },
      { essential: true },
    );
    if (sign)
      this.#logger.error({ sign }, 'The metadata is behind the brokers. Run `tailrace cluster recover`');
  }
}
