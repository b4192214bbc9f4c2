import { invariant, TailraceError } from '@tailrace/errors';
import { type Clock, type Random, repeat, type Timer } from '@tailrace/platform';
import type { Marker } from '@tailrace/records';
import type {
  GroupCommitRequest,
  GroupCommitResponse,
  GroupForgetResponse,
  GroupHeartbeatRequest,
  GroupHeartbeatResponse,
} from '@tailrace/rpc';
import type { Logger } from 'pino';
import { setOrDelete } from '../core/maps.js';
import { attempt } from '../machines/attempt.js';
import type { Service } from '../machines/machine.js';
import type { Decision, StateLog } from '../machines/state-log.js';
import type { Target } from './assignment/assign.js';
import { ClassicGroups } from './classic/classic-groups.js';
import { isClassic } from './classic/state.js';
import { commit, forget } from './commit.js';
import { type GroupView, heartbeatReply } from './descriptions.js';
import { type AskToEnlist, type Enlistment, Enlistments } from './enlistments.js';
import { boundedBlockages, MAX_GROUPS_PER_COORDINATOR, outgrown } from './limits.js';
import { type Caller, type Expiry, MemberSession } from './member-session.js';
import { heartbeat, holderOfInstance, removeMember, sendAway } from './membership.js';
import type { Store } from './offsets.js';
import { OverdueOffsets } from './overdue-offsets.js';
import { advance, awaitsEnd, followTopics, reconcile, targetOf } from './reconcile.js';
import { type GroupRecord, put } from './records.js';
import { Settler } from './settler.js';
import type { Group, GroupTable } from './state.js';
import type { TopicCatalog } from './topic-catalog.js';
import { endTransaction } from './transactions.js';

/** A departure is kept for between one and two of these: far longer than a request can be on its way. */
const SWEEP_MS = 5 * 60 * 1000;

export interface CoordinatorContext {
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly topics: TopicCatalog;
  readonly askToEnlist: AskToEnlist;
}

/** A heartbeat of a member that polls. */
export interface Poll<Reply> {
  readonly group: string;
  readonly memberId: string;
  readonly address: string;
  /** The reply says whether the member is ready for its next step. */
  hear(group: Group, topics: TopicCatalog): Decision<GroupRecord, boolean>;
  reply(view: GroupView): Reply;
}

/** Serves the groups of one partition. The handlers decide; this runs them, and keeps the time. */
export class Coordinator implements Service {
  readonly classic: ClassicGroups;
  readonly #context: CoordinatorContext;
  readonly #table: GroupTable;
  readonly #log: StateLog<GroupRecord>;
  readonly #enlistments: Enlistments;
  /** By group, and then member id. */
  readonly #sessions = new Map<string, Map<string, MemberSession>>();
  /** By group. One is dropped when members or topics change. */
  readonly #targets = new Map<string, Target>();
  readonly #settler: Settler;
  readonly #sweeper: Timer;
  #oldDepartures: GroupRecord[] = [];

  constructor(context: CoordinatorContext, table: GroupTable, log: StateLog<GroupRecord>) {
    this.#context = context;
    this.#table = table;
    this.#log = log;
    this.#settler = new Settler(context.clock, (name) => this.#settle(name));
    this.#enlistments = new Enlistments(context.askToEnlist);
    this.classic = new ClassicGroups({
      ...context,
      table,
      answer: (handle) => log.answer(handle),
      write: (records) => this.#write(records),
      tryWrite: (records) => this.#tryWrite(records),
    });
    const overdue = new OverdueOffsets(context.logger);
    this.#sweeper = repeat(context.clock, SWEEP_MS, () => {
      this.#sweepDepartures();
      overdue.sweep(table.groups.values(), context.clock.monotonic());
    });
    for (const group of table.groups.values()) {
      for (const id of group.membership.terms.keys()) this.#followMember(group.name, id);
      this.#settler.add(group.name);
    }
  }

  async heartbeat(request: GroupHeartbeatRequest, caller: Caller): Promise<GroupHeartbeatResponse> {
    const { group, memberId, knownEpoch } = request;
    const checkReads = () =>
      caller.checkReads(
        (this.#table.group(group).membership.terms.get(memberId) ?? request.terms)?.topics ?? [],
      );
    try {
      if (!request.leave) checkReads();
      const blockages = boundedBlockages(
        request.blockages,
        (id) => this.#context.topics.topic(id) !== undefined,
      );
      this.#hear({ ...request, blockages }, caller);
    } catch (error) {
      return this.#log.answer(() => {
        throw error;
      });
    }
    if (request.leave) return this.#log.answer(() => ({ memberEpoch: knownEpoch, assignment: undefined }));
    const session = this.#sessionOf(group, memberId);
    invariant(session, 'a member that was heard has a session');
    if (session.epoch === knownEpoch) await session.hold(caller);
    checkReads();
    const { topics } = this.#context;
    return session.excuse(
      this.#log.answer(() => heartbeatReply(this.#table.group(group), topics, memberId, knownEpoch)),
    );
  }

  poll<Reply>({ group: name, memberId, address, hear, reply }: Poll<Reply>): Promise<Reply> {
    const answer = this.#log.answer(() => {
      const { records, reply: isReady } = hear(this.#table.group(name), this.#context.topics);
      this.#write(records);
      const group = this.#table.group(name);
      const member = group.membership.member(memberId);
      if (member && !member.away) {
        this.#sessionOf(name, memberId)?.heard(address, []);
        const target = this.#targetOf(group);
        if (isReady) this.#write(advance(group, target, member));
      }
      return reply(this.#view(group));
    });
    return this.#sessionOf(name, memberId)?.excuse(answer) ?? answer;
  }

  commit(request: GroupCommitRequest): Promise<GroupCommitResponse> {
    return this.change(request.group, (group, topics) => commit(group, topics, request));
  }

  /** Decides only once the group is enlisted. If another coordinator has taken over by then, nothing can be written. */
  changeInTransaction<Reply>(
    enlistment: Enlistment,
    decide: (group: Group, topics: TopicCatalog, store: Store) => Decision<GroupRecord, Reply>,
  ): Promise<Reply> {
    return this.#enlistments.enlist(enlistment, (store) =>
      this.change(enlistment.group, (group, topics) => decide(group, topics, store)),
    );
  }

  endTransaction(name: string, marker: Marker): Promise<void> {
    this.#enlistments.noteMarker(name, marker);
    return this.change(name, (group) => ({ records: endTransaction(group, marker), reply: undefined }));
  }

  forget(group: string): Promise<GroupForgetResponse> {
    return this.change(group, forget);
  }

  list<Summary>(summarize: (view: GroupView) => Summary): Promise<Summary[]> {
    return this.#log.answer(() =>
      [...this.#table.groups.values()]
        .filter(({ exists }) => exists)
        .map((group) => summarize(this.#view(group))),
    );
  }

  read<Reply>(group: string, describe: (view: GroupView) => Reply): Promise<Reply> {
    return this.#log.answer(() => describe(this.#view(this.#table.group(group))));
  }

  change<Reply>(
    group: string,
    decide: (group: Group, topics: TopicCatalog) => Decision<GroupRecord, Reply>,
  ): Promise<Reply> {
    return this.#log.answer(() => {
      const { records, reply } = decide(this.#table.group(group), this.#context.topics);
      this.#write(records);
      return reply;
    });
  }

  /** Looks again at the groups that a change to the cluster's topics concerns. */
  review(concerns: (group: Group) => boolean): void {
    for (const group of this.#table.groups.values()) {
      if (!concerns(group)) continue;
      this.#targets.delete(group.name);
      this.#settler.add(group.name);
    }
  }

  stop(): void {
    this.#settler.stop();
    this.classic.stop();
    this.#sweeper.cancel();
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
      const holder = holderOfInstance(group, request.terms?.instanceId);
      const session = holder && this.#sessionOf(group.name, holder.id);
      if (session) session.hasSuccessor = true;
    }
    this.#write(heartbeat(this.#table, this.#context.topics, request));
    if (!member) this.#sessionOf(group.name, memberId)?.heard(address, blockages);
  }

  #view(group: Group): GroupView {
    const { name } = group;
    const { topics } = this.#context;
    return { group, topics, target: this.#targets.get(name), sightingOf: (id) => this.#sessionOf(name, id) };
  }

  /** Writes a change to one group, and brings all that is not stored into line with it. */
  #write(records: readonly GroupRecord[]): void {
    const first = records.find(({ kind }) => kind !== 'departure');
    if (first) this.#checkRoomFor(first.group);
    this.#log.write(records);
    for (const { kind, group, id, partition, value } of records) {
      if (kind === 'terms') this.#targets.delete(group);
      if (kind === 'assignment') this.#followMember(group, id);
      if (kind === 'terms' || kind === 'assignment' || (kind === 'offset' && !value))
        this.#settler.add(group);
      if (
        kind === 'pendingOffset' &&
        !value &&
        awaitsEnd(this.#table.group(group), { topicId: id, partition })
      )
        this.#settler.add(group);
    }
    if (first && records.some(isClassic)) this.classic.follow(first.group);
  }

  #tryWrite(records: readonly GroupRecord[]): boolean {
    return attempt(this.#context.logger, { group: records[0]?.group }, () => this.#write(records));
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

  #settle(name: string): boolean {
    const group = this.#table.group(name);
    return attempt(this.#context.logger, { group: name }, () => {
      if (group.membership.terms.size > 0) this.#write(reconcile(group, this.#targetOf(group)));
      else this.#write(followTopics(group, this.#context.topics));
    });
  }

  /** A target is kept only while it is current, and then so is all that `followTopics` would write. */
  #targetOf(group: Group): Target {
    const { topics } = this.#context;
    let target = this.#targets.get(group.name);
    if (!target) {
      this.#write(followTopics(group, topics));
      const { leftOutCount, ...assigned } = targetOf(group, topics);
      if (leftOutCount > 0) this.#context.logger.error(outgrown(group.name, leftOutCount));
      target = assigned;
      this.#targets.set(group.name, target);
    }
    return target;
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
