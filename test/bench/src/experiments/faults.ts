import type { Server } from '../harness/server.js';

export interface Stage {
  readonly brokers: readonly Server[];
  /** Leads its share of the partitions, and is not Kafka's active controller. */
  readonly victim: Server;
  /** Waits until every replica is in sync and every partition is with its preferred leader. */
  settle(): Promise<unknown>;
}

export interface Fault {
  readonly name: string;
  /** Whether a consumer reads along, and the clients' errors are a result. Otherwise one fails the run. */
  readonly countsErrors: boolean;
  /** Under load. */
  strike(stage: Stage): Promise<void> | void;
  /** Once writes have resumed and the load has ended. */
  repair?(stage: Stage): Promise<void> | void;
}

export const KILL: Fault = {
  name: 'kill',
  countsErrors: false,
  strike: ({ victim }) => victim.stop('SIGKILL'),
  repair: ({ victim }) => victim.startAgain(),
};

export const SILENCE: Fault = {
  name: 'silence',
  countsErrors: false,
  strike: ({ victim }) => victim.signal('SIGSTOP'),
  repair: ({ victim }) => victim.signal('SIGCONT'),
};

export const ROLLING_RESTART: Fault = {
  name: 'restart',
  countsErrors: true,
  async strike({ brokers, settle }) {
    for (const broker of brokers) {
      await broker.stop('SIGTERM');
      await broker.startAgain();
      await settle();
    }
  },
};
