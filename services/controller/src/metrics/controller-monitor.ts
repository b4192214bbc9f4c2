import { LoopDelay, type Monitored, type Sample, samplesOf } from '@tailrace/metrics';
import type { Clock } from '@tailrace/platform';
import type { Controller } from '../controller.js';

/** The one judge of a controller's health, for its endpoint and for the gRPC health service. */
export class ControllerMonitor implements Monitored {
  readonly #controller: Controller;
  readonly #loopDelay: LoopDelay;
  #whyNotReady: string | undefined = 'The controller is starting, or has yet to reach its store. Check etcd.';

  constructor(controller: Controller, clock: Clock) {
    this.#controller = controller;
    this.#loopDelay = new LoopDelay(clock);
  }

  /** Asks the store, which probes then need not wait for. Resolves to whether the controller is ready. */
  async refresh(): Promise<boolean> {
    this.#whyNotReady = await this.#controller.activeAddress().then(
      (address) => (address ? undefined : 'No controller is active.'),
      // The error can name etcd's members and user, and whoever asks has not signed in.
      () => 'The controller cannot reach its store. Check etcd.',
    );
    return !this.#whyNotReady;
  }

  /** It has one thread, so to answer is to be live. */
  async whyNotLive(): Promise<undefined> {
    return undefined;
  }

  async whyNotReady(): Promise<string | undefined> {
    return this.#whyNotReady;
  }

  async samples(): Promise<Sample[]> {
    const ofCluster = await this.#controller.clusterSamples();
    const own = samplesOf(
      {},
      {
        tailrace_controller_ready: !this.#whyNotReady,
        tailrace_controller_active: ofCluster !== undefined,
        tailrace_controller_event_loop_delay_seconds: this.#loopDelay.read(),
      },
    );
    return [...own, ...(ofCluster ?? [])];
  }

  close(): void {
    this.#loopDelay.close();
  }
}
