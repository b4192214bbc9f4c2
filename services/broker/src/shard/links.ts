import type { TailraceError } from '@tailrace/errors';
import type { Socket } from '@tailrace/platform';
import { ANYONE } from '@tailrace/security';
import type { Core } from '../core/core.js';
import type { ListenerName } from '../core/routes.js';
import { DiskQueue } from './disk-queue.js';
import { Inlet } from './inlet.js';
import { Account } from './memory/account.js';
import type { Budget } from './memory/budget.js';
import { Ledger, newLedgerMemory } from './quotas/ledger.js';
import { Meter, type MeterContext } from './quotas/meter.js';
import { ReadPacer } from './read-pacer.js';
import type { Link } from './request-queue.js';
import { DEFAULT_MAX_CONNECTIONS, Seats } from './seats.js';

const REFUSAL_LOG_INTERVAL_MS = 10_000;

export interface LinkLimits {
  readonly maxConnections?: number | undefined;
  /** What subjects have used of their quotas. All of a broker's shards are given the same. */
  readonly ledgerMemory?: SharedArrayBuffer | undefined;
}

/** Gives each of a shard's connections its part of what they share. */
export class Links {
  readonly #core: Core;
  readonly #budget: Budget;
  readonly #seats: Seats;
  readonly #diskQueue: DiskQueue;
  readonly #pacer: ReadPacer;
  readonly #metering: MeterContext;
  #nextLogMs = 0;

  constructor(core: Core, budget: Budget, { maxConnections, ledgerMemory = newLedgerMemory() }: LinkLimits) {
    const { access, clock } = core;
    this.#core = core;
    this.#budget = budget;
    this.#seats = new Seats(maxConnections ?? DEFAULT_MAX_CONNECTIONS, (refusal) =>
      this.#noteRefusal(refusal),
    );
    this.#diskQueue = new DiskQueue(core.store);
    this.#pacer = new ReadPacer(clock);
    this.#metering = { access, clock, ledger: new Ledger(ledgerMemory, clock) };
  }

  open(socket: Socket, listener: ListenerName): Link {
    const core = this.#core;
    const peer = { principal: core.security?.authenticates ? undefined : ANYONE, clientId: '' };
    const account = new Account(this.#budget, socket);
    const seat = this.#seats.enter();
    const quotaIn = new Meter(this.#metering, peer, 'inBytesPerSecond');
    const quotaOut = new Meter(this.#metering, peer, 'outBytesPerSecond');
    const inlet = new Inlet({ clock: core.clock, socket, account, seat, meter: quotaIn, pacer: this.#pacer });
    return {
      core,
      socket,
      listener,
      peer,
      account,
      seat,
      inlet,
      diskQueue: this.#diskQueue,
      quotaIn,
      quotaOut,
    };
  }

  #noteRefusal(refusal: TailraceError): void {
    const { clock, logger, tallies } = this.#core;
    tallies.noteError(refusal.code);
    if (clock.monotonic() < this.#nextLogMs) return;
    this.#nextLogMs = clock.monotonic() + REFUSAL_LOG_INTERVAL_MS;
    logger.warn(`Refusing connections. ${refusal.message}`);
  }
}
