import { Consumer } from '@tailrace/consumer';
import { sleep } from '@tailrace/platform';
import { FrameType } from '@tailrace/protocol';
import { RETRY_PAUSE_MS } from '../driver.js';
import { isLoss } from '../groups/member.js';
import type { Life } from '../life.js';
import { CLERKS_GROUP, type Entry, LEDGER, STATEMENTS, statementPartitionOf } from './events.js';
import { Staff, type StaffOptions } from './staff.js';

export interface ClerkOptions extends StaffOptions {
  /** The share of its commits in which it dies, freezes or closes. */
  readonly accidentShare: number;
}

const SESSION_TIMEOUT_MS = 2000;
const HANDLER_FAILURE_SHARE = 0.03;

/** Copies the ledger to the statements, exactly once. It starts when it is made. */
export class Clerk extends Staff<ClerkOptions> {
  constructor(options: ClerkOptions) {
    super(options);
    this.driver.watch(this.#live());
  }

  /** As an application's supervisor would, it makes a new consumer whenever one has ended. */
  async #live(): Promise<void> {
    const { driver, options } = this;
    for (;;) {
      const { life, client } = this.newClient((frameType) => {
        const isCommitting =
          frameType === FrameType.transactionOffsets || frameType === FrameType.transactionEnd;
        if (!isCommitting || !driver.chance(options.accidentShare / 2)) return;
        life.platform.clock.defer(() => this.#meetAccident(life, consumer));
      });
      const consumer: Consumer = new Consumer({
        ...client,
        topics: [LEDGER.topic],
        group: CLERKS_GROUP,
        clientId: options.name,
        sessionTimeoutMs: SESSION_TIMEOUT_MS,
      });
      await Promise.race([this.#run(life, consumer).catch((error) => this.#tolerate(error)), life.death]);
      await Promise.race([consumer.close().catch((error) => this.#tolerate(error)), life.death]);
      life.kill();
      await driver.sleep(RETRY_PAUSE_MS);
    }
  }

  #run({ platform }: Life, consumer: Consumer): Promise<void> {
    const { driver } = this;
    return consumer.run(
      async ({ key, value }, { send }) => {
        const entry: Entry = JSON.parse(String(value));
        if (driver.chance(0.2)) await sleep(platform.clock, driver.below(20));
        send({ topic: STATEMENTS.topic, partition: statementPartitionOf(entry), key, value });
        if (driver.chance(HANDLER_FAILURE_SHARE))
          throw new Error('What this attempt has sent must not count.');
      },
      { exactlyOnce: true, concurrency: driver.pick([1, 8]), retries: Infinity, backoffMs: 10 },
    );
  }

  /** After a long freeze its partitions have moved, and it goes on with the commit that it had begun. */
  #meetAccident(life: Life, consumer: Consumer): void {
    const { driver } = this;
    const accident = driver.pick(['kill', 'freeze', 'freeze', 'close']);
    if (accident === 'kill') life.kill();
    else if (accident === 'freeze') life.freeze(SESSION_TIMEOUT_MS * driver.pick([0.5, 1.2, 2]));
    else driver.watch(consumer.close().catch((error) => this.#tolerate(error)));
  }

  #tolerate(error: unknown): void {
    if (isLoss(error)) return;
    this.driver.tolerate(error, this.options.name);
  }
}
