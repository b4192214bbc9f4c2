import { sleep } from '@tailrace/platform';
import { FrameType } from '@tailrace/protocol';
import { COMPRESSIONS } from '@tailrace/records';
import type { Life } from '../life.js';
import { ACCOUNTS } from './events.js';
import { ChangeOfMind, loan, type Posting, payment, type Report, type Script, Shift } from './shift.js';
import { Staff, type StaffOptions } from './staff.js';

export interface TellerOptions extends StaffOptions {
  /** About how long it rests between transfers. */
  readonly pauseMs: number;
  readonly report: Report;
}

interface Desk {
  readonly transactionalId: string;
  /** It pays in each of the desk's transfers. */
  readonly account: number;
}

const FATE_WEIGHTS = {
  commit: 30,
  abort: 10,
  stall: 1,
  'die in transaction': 2,
  'die in commit': 3,
  replaced: 3,
};
type Fate = keyof typeof FATE_WEIGHTS;
const FATES = Object.entries(FATE_WEIGHTS).flatMap(([fate, weight]) =>
  Array<Fate>(weight).fill(fate as Fate),
);

const TIMEOUTS_MS = [1000, 1000, 5000];
/** How many more transfers a producer tries once it has a successor. */
const ZOMBIE_TRANSFERS = 2;

/** Moves money in transactions, many of which come to a bad end. It starts when it is made. */
export class Teller extends Staff<TellerOptions> {
  #shiftCount = 0;

  constructor(options: TellerOptions) {
    super(options);
    this.driver.watch(this.#work(this.#newDesk()));
  }

  #newDesk(): Desk {
    return {
      transactionalId: `${this.options.name}-desk-${this.#shiftCount}`,
      account: this.driver.pick(ACCOUNTS),
    };
  }

  /** One producer's life. It leaves exactly one successor. */
  async #work(desk: Desk): Promise<void> {
    const { driver, options } = this;
    let fate: Fate = 'commit';
    let transfersLeft = Infinity;
    const { life, client } = this.newClient((frameType) => {
      if (fate !== 'die in commit' || frameType !== FrameType.transactionEnd) return;
      life.platform.clock.after(driver.below(10), () => life.kill());
    });
    const timeoutMs = driver.pick(TIMEOUTS_MS);
    const settings = {
      ...client,
      transactionalId: desk.transactionalId,
      transactionTimeoutMs: timeoutMs,
      deliveryTimeoutMs: driver.pick([1500, 6000, 60_000]),
      compression: driver.pick(COMPRESSIONS),
    };
    const shift = new Shift(`${options.name}.${++this.#shiftCount}`, settings, driver, options.report);
    const handOver = (next: Desk) => {
      if (transfersLeft !== Infinity) return;
      transfersLeft = ZOMBIE_TRANSFERS;
      driver.watch(this.#work(next));
    };
    const befall = async () => {
      if (fate === 'abort') throw new ChangeOfMind();
      if (fate === 'stall') await sleep(life.platform.clock, timeoutMs * driver.pick([0.98, 1.1, 1.5]));
      if (fate === 'die in transaction') {
        life.kill();
        await new Promise(() => {});
      }
      if (fate === 'replaced') {
        handOver(desk);
        await sleep(life.platform.clock, driver.below(driver.pick([10, 300])));
      }
    };
    while (!life.isOver && transfersLeft-- > 0) {
      fate = driver.pick(FATES);
      const transfer = shift.transfer(this.#postings(desk), this.#script(life, befall));
      if ((await Promise.race([transfer, life.death]))?.outcome === 'fenced') handOver(desk);
      if (driver.chance(0.6)) await driver.rest(options.pauseMs);
    }
    life.kill();
    // Only the timeout ends what is left open at a desk that nobody takes over.
    handOver(driver.chance(0.3) ? this.#newDesk() : desk);
  }

  #postings({ transactionalId, account }: Desk): Posting[] {
    const { driver } = this;
    const payees = Array.from({ length: 1 + driver.below(3) }, () => driver.pick(ACCOUNTS));
    const amount = 1 + driver.below(1000);
    // No later write hides what becomes of a loan with a name of its own.
    const name = driver.chance(0.2) ? `${transactionalId} ${driver.below(2 ** 30)}` : transactionalId;
    return [...payment([account, ...payees], amount), ...(driver.chance(0.6) ? loan(name, amount) : [])];
  }

  /** The entries go at once or in steps, and the fate strikes among them, perhaps while some are on their way. */
  #script({ platform }: Life, befall: () => Promise<void>): Script {
    const { driver } = this;
    return async (entries, send) => {
      const fateful = driver.below(entries.length);
      for (const entry of entries) {
        const sent = send(entry);
        // The transaction fails with it.
        sent.catch(() => {});
        if (driver.chance(0.3)) await sent;
        if (driver.chance(0.2)) await sleep(platform.clock, driver.below(driver.pick([5, 200])));
        if (entry.index === fateful) await befall();
      }
    };
  }
}
