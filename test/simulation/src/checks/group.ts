import { type DriverOptions, type GroupEvent, GroupWorkload } from '@tailrace/checker';
import { parseAddress } from '@tailrace/platform';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import type { BrokerNode } from '../cluster/broker-node.js';
import type { Cluster } from '../cluster/cluster.js';
import { MemberNode } from '../cluster/member-node.js';
import { createTopic, insist } from '../cluster/operator.js';
import type { GroupPlan } from '../plan.js';
import { shrinkSegments } from './compacted-topic.js';

export const NAMES = { group: 'workers', topic: 'jobs', deadLetterTopic: 'jobs.dead' };

/** A consumer group with its members, topics and checks. */
export class Group {
  readonly plan: GroupPlan;
  readonly workload: GroupWorkload;
  readonly members: MemberNode[] = [];
  readonly #cluster: Cluster;
  readonly #clients: DriverOptions;

  /** Resolves once the group is at work, and its internal topic is set to be compacted within a run. */
  static async start(cluster: Cluster, plan: GroupPlan, clients: DriverOptions): Promise<Group> {
    await createTopic(cluster, NAMES.topic, plan.partitions, {});
    await createTopic(cluster, NAMES.deadLetterTopic, 1, {});
    const group = new Group(cluster, plan, clients);
    await shrinkSegments(cluster, GROUPS_TOPIC);
    return group;
  }

  private constructor(cluster: Cluster, plan: GroupPlan, clients: DriverOptions) {
    this.plan = plan;
    this.#cluster = cluster;
    this.#clients = clients;
    this.workload = new GroupWorkload({ ...clients, ...NAMES, partitions: plan.partitions, pauseMs: 50 });
    this.workload.failure.catch(cluster.world.fail);
    while (this.members.length < plan.members) this.addMember();
  }

  /** As far as is known. */
  get coordinator(): BrokerNode {
    const { brokers, world } = this.#cluster;
    const host = this.workload.coordinator && parseAddress(this.workload.coordinator).host;
    return brokers.find(({ name }) => name === host) ?? world.pick(brokers);
  }

  addMember(): void {
    const name = `member-${this.members.length + 1}`;
    const isStatic = this.#cluster.world.random.chance(this.plan.staticShare);
    this.members.push(this.startMember(name, isStatic ? name : undefined));
  }

  /** One that is not among `members`, and so must be gone by the end. */
  startMember(name: string, instanceId: string | undefined): MemberNode {
    const { sessionTimeoutMs } = this.plan;
    const options = { ...this.#clients, ...NAMES, sessionTimeoutMs, report: this.#report };
    const member = new MemberNode(this.#cluster.world, name, instanceId, options);
    member.start();
    return member;
  }

  /** Checks that the group settles, and closes its members. Resolves with the internal partition that holds it. */
  async finish(timeoutMs: number): Promise<number> {
    const cluster = this.#cluster;
    await this.workload.finish(
      timeoutMs,
      this.members.flatMap(({ running }) => running?.name ?? []),
    );
    await Promise.all(this.members.map((member) => member.stop('close')));
    const { partitions } = await insist(cluster, `describe ${GROUPS_TOPIC}`, () =>
      cluster.admin.describeTopic({ name: GROUPS_TOPIC }),
    );
    return coordinatingPartition(NAMES.group, partitions.length);
  }

  readonly #report = (event: GroupEvent): void => {
    const { world, moments } = this.#cluster;
    if (event.type !== 'sent') world.note(`group ${JSON.stringify(event)}`);
    this.workload.record(event);
    if (event.type === 'granted') moments.happen('grant');
    if (event.type === 'committing') moments.happen('commit sent');
    if (event.type === 'accepted') moments.happen('commit accepted');
  };
}
