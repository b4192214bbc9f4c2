import { TailraceError } from '@tailrace/errors';
import type { Marker } from '@tailrace/records';
import {
  GROUPS_TOPIC,
  type GroupCommitRequest,
  type GroupCommitResponse,
  type GroupForgetRequest,
  type GroupForgetResponse,
  type GroupHeartbeatRequest,
  type GroupHeartbeatResponse,
  type GroupInspectRequest,
  type GroupInspectResponse,
  type GroupListRequest,
  type GroupListResponse,
  type MetadataUpdate,
  type TransactionOffsetsRequest,
} from '@tailrace/rpc';
import type { AccessView } from '@tailrace/security';
import type { Partitions } from '../core/partitions.js';
import { Machines } from '../machines/machines.js';
import { commit } from './commit.js';
import { Coordinator, type CoordinatorContext } from './coordinator.js';
import { inspect, summarize } from './descriptions.js';
import type { AskToEnlist } from './enlistments.js';
import { checkName } from './limits.js';
import type { Caller } from './member-session.js';
import { GROUP_RECORD_CODEC, type GroupRecord } from './records.js';
import { type Group, GroupTable } from './state.js';
import { TopicCatalog } from './topic-catalog.js';

/** A shard's part in consumer groups: it takes each call to the group's coordinator, if that is here. */
export class Groups {
  readonly topics: TopicCatalog;
  readonly #coordinators: Machines<GroupRecord, GroupTable, Coordinator>;

  constructor(
    partitions: Partitions,
    {
      clock,
      random,
      logger,
      access,
    }: Omit<CoordinatorContext, 'topics' | 'askToEnlist'> & { access: AccessView },
    askToEnlist: AskToEnlist,
  ) {
    const topics = new TopicCatalog(partitions.cluster, access);
    this.topics = topics;
    this.#coordinators = new Machines(
      {
        topic: GROUPS_TOPIC,
        codec: GROUP_RECORD_CODEC,
        emptyState: () => new GroupTable(),
        serve: (table, log) => new Coordinator({ clock, random, logger, topics, askToEnlist }, table, log),
      },
      partitions,
      clock,
    );
  }

  /** Called once the shard's partitions have followed the update. */
  follow({ snapshot, topics, deletedTopicIds, access }: MetadataUpdate): void {
    const concernsAll = snapshot || deletedTopicIds.length > 0;
    if (concernsAll || topics.length > 0) {
      this.topics.refresh(deletedTopicIds);
      const concerns = ({ membership: { subscription, terms } }: Group) =>
        concernsAll ||
        (terms.size > 0 &&
          topics.some(({ name }) => !subscription || this.topics.covers(subscription, name)));
      for (const coordinator of this.#coordinators.services()) coordinator.review(concerns);
    }
    if (access) for (const coordinator of this.#coordinators.services()) coordinator.review(dependsOnRights);
    this.#coordinators.follow();
  }

  async heartbeat(request: GroupHeartbeatRequest, caller: Caller): Promise<GroupHeartbeatResponse> {
    checkName('a member id', request.memberId);
    return this.coordinatorOf(request.group).heartbeat(request, caller);
  }

  async commit(request: GroupCommitRequest): Promise<GroupCommitResponse> {
    return this.coordinatorOf(request.group).commit(request);
  }

  async commitInTransaction({
    producer,
    commit: request,
  }: TransactionOffsetsRequest): Promise<GroupCommitResponse> {
    if (!producer || !request)
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'A commit in a transaction names its producer and its offsets.',
      );
    return this.coordinatorOf(request.group).changeInTransaction(
      { group: request.group, producer, onlyChecks: false },
      (group, topics, store) => commit(group, topics, request, store),
    );
  }

  /** Commits or drops the transaction's pending offsets, and resolves once that has committed. */
  async endTransaction(group: string, marker: Marker): Promise<void> {
    return this.coordinatorOf(group).endTransaction(group, marker);
  }

  async list({ partitions }: GroupListRequest): Promise<GroupListResponse> {
    const coordinators = [...new Set(partitions)].map((partition) => this.#coordinators.serviceOf(partition));
    return {
      groups: (await Promise.all(coordinators.map((coordinator) => coordinator.list(summarize)))).flat(),
    };
  }

  async inspect({ group }: GroupInspectRequest): Promise<GroupInspectResponse> {
    return this.coordinatorOf(group).read(group, inspect);
  }

  async forget({ group }: GroupForgetRequest): Promise<GroupForgetResponse> {
    return this.coordinatorOf(group).forget(group);
  }

  /** Fails while any of them is replaying. */
  coordinatorsHere(): Coordinator[] {
    return this.#coordinators.allServices();
  }

  coordinatorOf(group: string): Coordinator {
    checkName("a group's name", group);
    return this.#coordinators.serviceFor(group);
  }
}

function dependsOnRights({ membership }: Group): boolean {
  return [...membership.terms.values()].some(
    ({ patterns, user }) => user !== undefined && patterns.length > 0,
  );
}
