import type { TailraceError } from '@tailrace/errors';
import { coordinatingPartition, type DataCall } from '@tailrace/rpc';
import { worthRetrying } from './retry.js';
import type { Router } from './router.js';
import { leaderOf } from './routes.js';

/** The way to the coordinator of one group or transactional id, wherever that is now. */
export class CoordinatorRoute {
  readonly #router: Router;
  readonly #topic: string;
  readonly #name: string;
  readonly #onTrouble: ((error: TailraceError) => void) | undefined;
  #isInTrouble = false;

  /**
   * `topic` is the internal topic, which the router must be allowed to create. `onTrouble` hears of the first of each
   * run of failures that are worth retrying.
   */
  constructor(router: Router, topic: string, name: string, onTrouble?: (error: TailraceError) => void) {
    this.#router = router;
    this.#topic = topic;
    this.#name = name;
    this.#onTrouble = onTrouble;
  }

  /** One attempt. It ends as soon as another shard is known to have taken over. */
  async call<Request, Response>(
    call: DataCall<Request, Response>,
    request: Request,
    heldMs = 0,
  ): Promise<Response> {
    const router = this.#router;
    try {
      const topic = await (this.#isInTrouble ? router.refreshTopic(this.#topic) : router.topic(this.#topic));
      const partition = coordinatingPartition(this.#name, topic.partitions.length);
      const { leader, leaderEpoch } = leaderOf(topic, partition);
      const term = { topic: this.#topic, partition, leaderEpoch };
      const response = await router.callLeader(leader, [term], call, request, heldMs);
      this.#isInTrouble = false;
      return response;
    } catch (error) {
      if (worthRetrying(error) && !this.#isInTrouble) {
        this.#isInTrouble = true;
        this.#onTrouble?.(error);
      }
      throw error;
    }
  }
}
