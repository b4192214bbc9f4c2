import type { Clock, Timer } from '@tailrace/platform';
import type { GroupRecord } from '../records.js';
import type { Group } from '../state.js';
import { checkAfter, RETRY_MS } from '../timing.js';
import { completeJoin, forceJoin, removeMembers } from './rebalance.js';
import { type ClassicMember, JOINING, STABLE, SYNCING } from './state.js';

/** A group that was empty waits this long after each newcomer, so that members started together rebalance once. */
const GATHER_MS = 100;

export interface RoundContext {
  readonly clock: Clock;
  /** False if it should be tried again. */
  tryWrite(records: readonly GroupRecord[]): boolean;
  onDropped(member: ClassicMember, why: string): void;
  onEmpty(): void;
}

interface Presence {
  heardMs: number;
  /** A member is not silent while it waits for us. */
  unansweredCount: number;
}

interface HeldRequest {
  isDue(): boolean;
  answer(): void;
}

/** The deadlines and the held requests of one classic group, for as long as it has members. None of it is stored. */
export class Round {
  readonly #context: RoundContext;
  readonly #group: Group;
  /** By member id. */
  readonly #presences = new Map<string, Presence>();
  readonly #held = new Set<HeldRequest>();
  /** The ids of the members that have yet to ask for their shares of this generation. */
  #unsynced = new Set<string>();
  /** Names the phase that began at `#phaseBeganMs`. */
  #phaseKey = '';
  #phaseBeganMs = 0;
  #gathersUntilMs: number;
  #timer: Timer | undefined;
  #stopped = false;

  constructor(context: RoundContext, group: Group, { gathers }: { gathers: boolean }) {
    this.#context = context;
    this.#group = group;
    this.#gathersUntilMs = gathers ? context.clock.monotonic() + GATHER_MS : 0;
  }

  /** Counts the member as alive until its reply is ready. */
  async attend<Reply>(memberId: string, reply: Promise<Reply>): Promise<Reply> {
    const presence = this.#presences.get(memberId);
    if (!presence) return reply;
    presence.unansweredCount++;
    try {
      return await reply;
    } finally {
      presence.unansweredCount--;
      presence.heardMs = this.#context.clock.monotonic();
    }
  }

  /** Calls `answer` in the very turn in which the group leaves this phase or the member goes, or on an abort. */
  hold<Reply>(memberId: string, signal: AbortSignal, answer: () => Promise<Reply>): Promise<Reply> {
    if (signal.aborted) return answer();
    const { classic } = this.#group;
    const { phase } = classic;
    return new Promise((resolve) => {
      const request: HeldRequest = {
        isDue: () => classic.phase !== phase || !classic.members.has(memberId),
        answer: () => {
          this.#held.delete(request);
          signal.removeEventListener('abort', request.answer);
          resolve(answer());
        },
      };
      this.#held.add(request);
      signal.addEventListener('abort', request.answer);
    });
  }

  noteSync(memberId: string): void {
    this.#unsynced.delete(memberId);
  }

  /** Takes up a change to the group's records. */
  follow(): void {
    const { classic } = this.#group;
    const nowMs = this.#context.clock.monotonic();
    const phaseKey = `${classic.generation.id} ${classic.phase}`;
    if (phaseKey !== this.#phaseKey) {
      this.#phaseBeganMs = nowMs;
      if (classic.phase === SYNCING) this.#unsynced = new Set(classic.members.keys());
    }
    this.#phaseKey = phaseKey;
    if (classic.phase !== JOINING) this.#gathersUntilMs = 0;

    for (const id of this.#presences.keys()) if (!classic.members.has(id)) this.#presences.delete(id);
    for (const id of this.#unsynced) if (!classic.members.has(id)) this.#unsynced.delete(id);
    for (const id of classic.members.keys()) {
      if (this.#presences.has(id)) continue;
      this.#presences.set(id, { heardMs: nowMs, unansweredCount: 0 });
      if (this.#gathersUntilMs > nowMs) this.#gathersUntilMs = nowMs + GATHER_MS;
    }
    for (const request of this.#held) if (request.isDue()) request.answer();
    if (classic.members.size > 0) this.#wakeIn(0);
    else this.#context.onEmpty();
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.cancel();
    for (const request of this.#held) request.answer();
  }

  #wakeIn(delayMs: number): void {
    this.#timer?.cancel();
    this.#timer = checkAfter(this.#context.clock, delayMs, this.#check);
  }

  readonly #check = (): void => {
    if (this.#stopped) return;
    const nowMs = this.#context.clock.monotonic();
    const members = this.#group.classic.sorted();
    const sessionEnds = members.map((member) => this.#sessionEndMs(member, nowMs));
    const silent = members.filter((_, index) => (sessionEnds[index] ?? 0) <= nowMs);
    const phaseEndMs = this.#phaseEndMs(members);

    let records: GroupRecord[] = [];
    if (silent.length > 0) records = removeMembers(this.#group, idsOf(silent));
    else if (phaseEndMs <= nowMs) records = this.#cutPhaseShort();
    else if (this.#gathersUntilMs <= nowMs) records = completeJoin(this.#group);

    if (records.length === 0) {
      const deadlines = [...sessionEnds, phaseEndMs, this.#gathersUntilMs];
      this.#wakeIn(Math.min(...deadlines.filter((atMs) => atMs > nowMs)) - nowMs);
    } else if (this.#context.tryWrite(records)) {
      for (const member of members.filter(({ id }) => !this.#group.classic.members.has(id)))
        this.#context.onDropped(member, silent.length > 0 ? 'silent' : 'slow to rebalance');
    } else this.#wakeIn(RETRY_MS);
  };

  #sessionEndMs({ id, sessionTimeoutMs }: ClassicMember, nowMs: number): number {
    const presence = this.#presences.get(id);
    return (presence?.unansweredCount === 0 ? presence.heardMs : nowMs) + sessionTimeoutMs;
  }

  #phaseEndMs(members: readonly ClassicMember[]): number {
    if (this.#group.classic.phase === STABLE && this.#unsynced.size === 0) return Infinity;
    return this.#phaseBeganMs + Math.max(...members.map(({ rebalanceTimeoutMs }) => rebalanceTimeoutMs));
  }

  #cutPhaseShort(): GroupRecord[] {
    const group = this.#group;
    return group.classic.phase === JOINING ? forceJoin(group) : removeMembers(group, this.#unsynced);
  }
}

function idsOf(members: readonly ClassicMember[]): Set<string> {
  return new Set(members.map(({ id }) => id));
}
