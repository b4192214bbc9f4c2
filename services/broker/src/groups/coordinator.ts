import { invariant, TailraceError } from '@tailrace/errors';
import { type Clock, repeat, type Timer } from '@tailrace/platform';
import type {
  Blockage,
  GroupCommitRequest,
  GroupCommitResponse,
  GroupForgetResponse,
  GroupHeartbeatRequest,
  GroupHeartbeatResponse,
  GroupInspectResponse,
  GroupSummary,
} from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { Service } from '../machines/machine.js';
import type { Decision, StateLog } from '../machines/state-log.js';
import type { Target } from './assignment/assign.js';
import { commit, forget } from './commit.js';
import { heartbeatReply, inspect, summarize } from './descriptions.js';
import { MAX_GROUPS_PER_COORDINATOR } from './limits.js';
import { setOrDelete } from './maps.js';
import { type Caller, type Expiry, MemberSession } from './member-session.js';
import { heartbeat, holderOfInstance, removeMember, sendAway } from './membership.js';
import { followTopics, reconcile, targetOf } from './reconcile.js';
import { type GroupRecord, put } from './records.js';
import type { Group, GroupTable } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';

const RETRY_MS = 500;
/** A departure is kept for between one and two of these: far longer than a request can be on its way. */
const DEPARTURE_SWEEP_MS = 5 * 60 * 1000;
const MAX_BLOCKAGES = 1000;
const MAX_ERROR_LENGTH = 1000;

export interface CoordinatorContext {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly topics: TopicCatalog;
}

/** Serves the groups of one partition. The handlers decide; this runs them, and keeps the time. */
export class Coordinator implements Service {
  readonly #context: CoordinatorContext;
  readonly #table: GroupTable;
  readonly #log: StateLog<GroupRecord>;
  /** By group, and then member id. */
  readonly #sessions = new Map<string, Map<string, MemberSession>>();
  /** By group. One is dropped when members or topics change. */
  readonly #targets = new Map<string, Target>();
  /** Groups whose assignments may be out of date. */
  readonly #unsettled = new Set<string>();
  readonly #sweeper: Timer;
  #oldDepartures: GroupRecord[] = [];
  #retry: Timer | undefined;
  #settlesSoon = false;
  #stopped = false;

  constructor(context: CoordinatorContext, table: GroupTable, log: StateLog<GroupRecord>) {
    this.#context = context;
    this.#table = table;
    this.#log = log;
    this.#sweeper = repeat(context.clock, DEPARTURE_SWEEP_MS, () => this.#sweepDepartures());
    for (const group of table.groups.values()) {
      for (const id of group.membership.terms.keys()) this.#followMember(group.name, id);
      this.#unsettle(group.name);
    }
  }

  async heartbeat(request: GroupHeartbeatRequest, caller: Caller): Promise<GroupHeartbeatResponse> {
    const { group, memberId, knownEpoch } = request;
    try {
      this.#hear({ ...request, blockages: shortened(request.blockages) }, caller);
    } catch (error) {
      return this.#log.answer(() => {
        throw error;
      });
    }
    if (request.leave) return this.#log.answer(() => ({ memberEpoch: knownEpoch, assignment: undefined }));
    const session = this.#sessionOf(group, memberId);
    invariant(session, 'a member that was heard has a session');
    if (session.epoch === knownEpoch) await session.hold(caller);
    const { topics } = this.#context;
    return session.excuse(
      this.#log.answer(() => heartbeatReply(this.#table.group(group), topics, memberId, knownEpoch)),
    );
  }

  commit(request: GroupCommitRequest): Promise<GroupCommitResponse> {
    return this.#change(() => {
      if (!request.memberId) this.#checkRoomFor(request.group);
      return commit(this.#table.group(request.group), this.#context.topics, request);
    });
  }

  forget(group: string): Promise<GroupForgetResponse> {
    return this.#change(() => forget(this.#table.group(group)));
  }

  list(): Promise<GroupSummary[]> {
    return this.#log.answer(() =>
      [...this.#table.groups.values()].filter(({ exists }) => exists).map(summarize),
    );
  }

  inspect(group: string): Promise<GroupInspectResponse> {
    return this.#log.answer(() =>
      inspect(this.#table.group(group), this.#context.topics, (id) => this.#sessionOf(group, id)),
    );
  }

  /** Looks again at the groups that a change to the cluster's topics concerns. */
  review(concerns: (group: Group) => boolean): void {
    for (const group of this.#table.groups.values()) {
      if (!concerns(group)) continue;
      this.#targets.delete(group.name);
      this.#unsettle(group.name);
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#sweeper.cancel();
    this.#retry?.cancel();
    for (const sessions of this.#sessions.values()) for (const session of sessions.values()) session.close();
  }

  #hear(request: GroupHeartbeatRequest, { address }: Caller): void {
    const { memberId, blockages } = request;
    const group = this.#table.group(request.group);
    const member = group.membership.member(memberId);
    // Noted before anything is written: a member is alive even while its coordinator cannot write.
    if (member) {
      if (!member.away) this.#sessionOf(group.name, memberId)?.heard(address, blockages);
    } else if (request.knownEpoch === 0 && !request.leave) {
      this.#checkRoomFor(group.name);
      const holder = holderOfInstance(group, request.terms?.instanceId);
      const session = holder && this.#sessionOf(group.name, holder.id);
      if (session) session.hasSuccessor = true;
    }
    this.#write(heartbeat(this.#table, this.#context.topics, request));
    if (!member) this.#sessionOf(group.name, memberId)?.heard(address, blockages);
  }

  #change<Reply>(decide: () => Decision<GroupRecord, Reply>): Promise<Reply> {
    return this.#log.answer(() => {
      const { records, reply } = decide();
      this.#write(records);
      return reply;
    });
  }

  /** Writes a change, and brings all that is not stored into line with it. */
  #write(records: readonly GroupRecord[]): void {
    this.#log.write(records);
    for (const { kind, group, id } of records) {
      if (kind === 'terms') this.#targets.delete(group);
      if (kind !== 'assignment') continue;
      this.#followMember(group, id);
      this.#unsettle(group);
    }
  }

  /** Writes a change that no request waits for. False if it should be tried again. */
  #tryWrite(records: readonly GroupRecord[]): boolean {
    try {
      this.#write(records);
      return true;
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      if (!error.retriable) this.#context.logger.error({ group: records[0]?.group }, error.message);
      return false;
    }
  }

  #sessionOf(group: string, memberId: string): MemberSession | undefined {
    return this.#sessions.get(group)?.get(memberId);
  }

  #followMember(group: string, id: string): void {
    const member = this.#table.group(group).membership.member(id);
    const sessions = this.#sessions.get(group) ?? new Map<string, MemberSession>();
    const session = sessions.get(id);
    if (!member) {
      session?.close();
      sessions.delete(id);
    } else if (session) session.follow(member);
    else
      sessions.set(id, new MemberSession(this.#context.clock, member, (why) => this.#expire(group, id, why)));
    setOrDelete(this.#sessions, group, sessions.size > 0 ? sessions : undefined);
  }

  #expire(name: string, memberId: string, expiry: Expiry): void {
    const group = this.#table.group(name);
    const member = group.membership.member(memberId);
    if (!member) return;
    const staysForSuccessor =
      expiry === 'silent' && !member.away && this.#sessionOf(name, memberId)?.hasSuccessor;
    if (!this.#tryWrite(staysForSuccessor ? sendAway(group, member) : removeMember(group, memberId))) return;
    const { clientId, instanceId } = member.terms;
    this.#context.logger.info(
      { group: name, memberId, clientId, instanceId },
      `Dropped a member that was ${expiry}`,
    );
  }

  #unsettle(group: string): void {
    this.#unsettled.add(group);
    if (this.#settlesSoon) return;
    this.#settlesSoon = true;
    this.#context.clock.defer(this.#settleAll);
  }

  readonly #settleAll = (): void => {
    if (this.#stopped) return;
    for (const group of [...this.#unsettled]) if (this.#settle(group)) this.#unsettled.delete(group);
    this.#settlesSoon = false;
    if (this.#unsettled.size > 0)
      this.#retry ??= this.#context.clock.after(RETRY_MS, this.#settleAgain, { background: true });
  };

  readonly #settleAgain = (): void => {
    this.#retry = undefined;
    this.#settleAll();
  };

  #settle(name: string): boolean {
    const { topics } = this.#context;
    const group = this.#table.group(name);
    // A target is kept only while it is current, and then so is all that `followTopics` would write.
    let target = this.#targets.get(name);
    if (!target) {
      if (!this.#tryWrite(followTopics(group, topics))) return false;
      if (group.membership.terms.size === 0) return true;
      target = targetOf(group, topics);
      this.#targets.set(name, target);
    }
    return this.#tryWrite(reconcile(group, target));
  }

  #sweepDepartures(): void {
    for (const { group, id } of this.#oldDepartures)
      if (!this.#tryWrite([put('departure', { group, id }, undefined)])) break;
    this.#oldDepartures = [...this.#table.departures.values()];
  }

  #checkRoomFor(group: string): void {
    const { groups } = this.#table;
    if (groups.has(group) || groups.size < MAX_GROUPS_PER_COORDINATOR) return;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `A coordinator has at most ${MAX_GROUPS_PER_COORDINATOR} groups. Remove unused ones with \`tailrace group delete\`.`,
    );
  }
}

/** Blockages only inform, so too much of them is no reason to refuse a heartbeat. */
function shortened(blockages: readonly Blockage[]): Blockage[] {
  return blockages.slice(0, MAX_BLOCKAGES).map((each) => ({
    ...each,
    lastError: Buffer.from(each.lastError.slice(0, MAX_ERROR_LENGTH)).toString(),
  }));
}
