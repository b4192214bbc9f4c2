import { randomId, repeat, type Timer } from '@tailrace/platform';
import type { StoredGeneration } from '@tailrace/rpc';
import { dropOldest } from '../../core/maps.js';
import { KafkaRefusal } from '../../kafka/refusal.js';
import type { CoordinatorContext } from '../coordinator.js';
import type { GroupRecord } from '../records.js';
import type { Group, GroupTable } from '../state.js';
import { type Claim, checkClaim, identify, rebalancing } from './identity.js';
import { admit, checkJoin, type Join, rejoin } from './join.js';
import { eraseGeneration } from './rebalance.js';
import { Round } from './round.js';
import { JOINING, STABLE, SYNCING } from './state.js';
import { type Sync, sync } from './sync.js';

/** A client whose id has been pushed out is given another. */
const MAX_OFFERED_IDS = 10_000;
/** A group with neither members nor offsets is kept for between one and two of these. */
const SWEEP_MS = 5 * 60 * 1000;

export interface ClassicContext extends CoordinatorContext {
  readonly table: GroupTable;
  answer<Reply>(handle: () => Reply): Promise<Reply>;
  write(records: readonly GroupRecord[]): void;
  tryWrite(records: readonly GroupRecord[]): boolean;
}

export interface JoinCall<Reply> extends Join {
  readonly signal: AbortSignal;
  /** For a client that can come back with an id. Then a join that it sends twice makes only one member. */
  readonly offer: ((memberId: string) => Reply) | undefined;
  /** `formerLeaderId` is set when the member has taken the place of a stable group's leader. */
  reply(group: Group, memberId: string, formerLeaderId: string | undefined): Reply;
}

/** Runs the classic protocol for the groups of one coordinator. */
export class ClassicGroups {
  readonly #context: ClassicContext;
  /** By group. */
  readonly #rounds = new Map<string, Round>();
  /** The group for which each was made. */
  readonly #offeredIds = new Map<string, string>();
  readonly #sweeper: Timer;
  #unusedAtLastSweep = new Set<StoredGeneration>();

  constructor(context: ClassicContext) {
    this.#context = context;
    this.#sweeper = repeat(context.clock, SWEEP_MS, () => this.#sweep());
    for (const name of context.table.groups.keys()) this.follow(name, { gathers: false });
  }

  async join<Reply>(name: string, call: JoinCall<Reply>): Promise<Reply> {
    const { table, random, answer } = this.#context;
    const { instanceId, clientId } = call.terms;
    const memberId = call.memberId || `${instanceId || clientId}-${randomId(random)}`;
    const before = table.group(name).classic.generation;
    try {
      checkJoin(table.group(name), call);
      if (call.offer && !call.memberId && !instanceId) {
        dropOldest(this.#offeredIds.set(memberId, name), MAX_OFFERED_IDS);
        return call.offer(memberId);
      }
      const isNew = !call.memberId || this.#offeredIds.get(memberId) === name;
      this.#context.write(isNew ? admit(table.group(name), memberId, call) : rejoin(table.group(name), call));
      this.#offeredIds.delete(memberId);
    } catch (error) {
      return this.#refuse(error);
    }
    return this.#holdThrough(JOINING, name, memberId, call.signal, () =>
      answer(() => {
        const group = table.group(name);
        identify(group, { memberId, instanceId });
        const { phase, leaderId } = group.classic.generation;
        if (phase === JOINING) throw stopping();
        const tookLead = phase === STABLE && leaderId !== before.leaderId;
        return call.reply(group, memberId, tookLead ? before.leaderId : undefined);
      }),
    );
  }

  async sync<Reply>(
    name: string,
    request: Sync,
    signal: AbortSignal,
    reply: (group: Group) => Reply,
  ): Promise<Reply> {
    const { table, answer } = this.#context;
    try {
      this.#context.write(sync(table.group(name), request));
    } catch (error) {
      return this.attend(name, request.memberId, this.#refuse(error));
    }
    this.#rounds.get(name)?.noteSync(request.memberId);
    return this.#holdThrough(SYNCING, name, request.memberId, signal, () =>
      answer(() => {
        const group = table.group(name);
        checkClaim(group, request);
        if (group.classic.phase !== STABLE)
          throw group.classic.phase === JOINING ? rebalancing() : stopping();
        return reply(group);
      }),
    );
  }

  heartbeat(name: string, claim: Claim): Promise<void> {
    const { table, answer } = this.#context;
    const reply = answer(() => {
      const group = table.group(name);
      checkClaim(group, claim);
      if (group.classic.phase === JOINING) throw rebalancing();
    });
    return this.attend(name, claim.memberId, reply);
  }

  /** Counts the member as alive until its reply is ready. */
  attend<Reply>(name: string, memberId: string, reply: Promise<Reply>): Promise<Reply> {
    return this.#rounds.get(name)?.attend(memberId, reply) ?? reply;
  }

  /** Takes up a change to the group's classic records. */
  follow(name: string, start = { gathers: true }): void {
    const { table, clock, logger, tryWrite } = this.#context;
    const group = table.group(name);
    if (!this.#rounds.has(name) && group.classic.members.size > 0) {
      const round: Round = new Round(
        {
          clock,
          tryWrite,
          onDropped: ({ id: memberId, clientId, instanceId }, why) =>
            logger.info({ group: name, memberId, clientId, instanceId }, `Dropped a member that was ${why}`),
          onEmpty: () => {
            round.stop();
            this.#rounds.delete(name);
          },
        },
        group,
        start,
      );
      this.#rounds.set(name, round);
    }
    this.#rounds.get(name)?.follow();
  }

  stop(): void {
    this.#sweeper.cancel();
    for (const round of this.#rounds.values()) round.stop();
  }

  #refuse(error: unknown): Promise<never> {
    return this.#context.answer(() => {
      throw error;
    });
  }

  #holdThrough<Reply>(
    phase: StoredGeneration['phase'],
    name: string,
    memberId: string,
    signal: AbortSignal,
    answer: () => Promise<Reply>,
  ): Promise<Reply> {
    const round =
      this.#context.table.group(name).classic.phase === phase ? this.#rounds.get(name) : undefined;
    return this.attend(name, memberId, round ? round.hold(memberId, signal, answer) : answer());
  }

  #sweep(): void {
    const unused = new Set<StoredGeneration>();
    for (const group of this.#context.table.groups.values()) {
      const { classic, offsetCount } = group;
      if (classic.isBlank || classic.members.size + offsetCount > 0) continue;
      const isErased =
        this.#unusedAtLastSweep.has(classic.generation) && this.#context.tryWrite(eraseGeneration(group));
      if (!isErased) unused.add(classic.generation);
    }
    this.#unusedAtLastSweep = unused;
  }
}

function stopping(): KafkaRefusal {
  return new KafkaRefusal('NOT_COORDINATOR', 'The coordinator is stopping.');
}
