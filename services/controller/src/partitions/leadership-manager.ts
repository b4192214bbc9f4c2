import { TailraceError } from '@tailrace/errors';
import type { MetadataUpdate, ReportReplicasRequest, ReportReplicasResponse } from '@tailrace/rpc';
import { currentRun } from '../brokers/liveness.js';
import { Conditions } from '../conditions.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import { Draft } from '../metadata/draft.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import { Election, settleAll } from './election.js';
import { LeaderReturns } from './preferred-leaders.js';
import { ReplicaEnds } from './replica-ends.js';
import { decideReports } from './reports.js';

const MAX_WAITING_REPORTS = 10_000;

/** The active controller's dealings with replicas: what they report, and who leads. */
export class LeadershipManager {
  readonly ends = new ReplicaEnds();
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #conditions: Conditions;
  readonly #returns = new LeaderReturns();
  /** Reports that arrive during a write share the next one. */
  #batch: { reports: ReportReplicasRequest[]; decided: Promise<void> } | undefined;
  /** The last term may have ended in the middle of a failover. */
  #unsettled = true;

  constructor(options: ControllerOptions, state: ClusterState, writer: MetadataWriter) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#conditions = new Conditions(options.platform.clock);
  }

  async report(request: ReportReplicasRequest): Promise<ReportReplicasResponse> {
    currentRun(this.#state, request.run);
    this.#batch ??= this.#openBatch();
    if (this.#batch.reports.length >= MAX_WAITING_REPORTS) {
      throw new TailraceError('UNAVAILABLE', `The controller has ${MAX_WAITING_REPORTS} reports waiting.`);
    }
    this.#batch.reports.push(request);
    await this.#batch.decided;
    return {};
  }

  /** Notices when a decision made elsewhere, such as removing a broker, calls for an election. */
  observe(update: MetadataUpdate): void {
    this.ends.forgetOutdated(this.#state, update);
    const election = new Election(new Draft(this.#state), this.ends);
    this.#unsettled ||= update.partitions.some((partition) => election.settle(partition) !== partition);
    this.#conditions.recheck();
  }

  async settleWhenNeeded(signal: AbortSignal): Promise<void> {
    await this.#conditions.until(() => this.#unsettled, signal);
    this.#unsettled = false;
    const decide = (state: ClusterState) => {
      const draft = new Draft(state);
      settleAll(draft, this.ends);
      return { change: draft.change(), result: undefined };
    };
    await this.#writer.submit(decide, { essential: true }).catch((error) => {
      this.#unsettled = true;
      throw error;
    });
  }

  /** One round: called about once a second. */
  async returnLeaderships(): Promise<void> {
    const count = await this.#writer.submit((state) => this.#returns.decideRound(state), { essential: true });
    if (count > 0)
      this.#options.logger.info({ partitions: count }, 'Leaderships returned to preferred replicas');
  }

  #openBatch() {
    const reports: ReportReplicasRequest[] = [];
    const close = () => {
      if (this.#batch?.reports === reports) this.#batch = undefined;
    };
    const decide = (state: ClusterState) => {
      close();
      return decideReports(state, reports, this.ends);
    };
    return { reports, decided: this.#writer.submit(decide, { essential: true }).finally(close) };
  }
}
