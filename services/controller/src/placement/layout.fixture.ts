import { AlterTopicRequest, Broker, CreateTopicRequest } from '@tailrace/rpc';
import { ClusterState } from '../metadata/cluster-state.js';
import { decideMoves } from '../moves/move-decisions.js';
import { withInSync } from '../partitions/transitions.js';
import { decideAlteration, decideCreation, newTopic } from '../topics/topic-decisions.js';
import { replicaIds } from './cluster-load.js';

export const spread = (counts) => Math.max(...counts) - Math.min(...counts);

/** Metadata that decisions are applied to directly, with no store and no brokers. */
export class Layout {
  state = new ClusterState({
    id: 'cluster',
    version: 0,
    lastBrokerEpoch: 0,
    terms: [{ id: 'term', firstVersion: 0 }],
  });

  /** Brokers are numbered from 1. Give their number, or the fields of each. */
  constructor(brokers) {
    const all = Array.isArray(brokers) ? brokers : new Array(brokers).fill({});
    for (const [index, fields] of all.entries()) this.setBroker(index + 1, fields);
  }

  apply(change) {
    if (change) this.state.apply(this.state.cluster, change);
  }

  decide(decision, request?) {
    const { change, result } = decision(this.state, request);
    this.apply(change);
    return result;
  }

  setBroker(id, fields = {}) {
    const known = this.state.brokers.get(id) ?? { id, live: true, shards: [{}] };
    this.apply({ brokers: [Broker.create({ ...known, ...fields })] });
  }

  create(name, partitions, replicas, config = {}) {
    const request = CreateTopicRequest.create({ name, partitions, replicas, config });
    this.decide(decideCreation, newTopic(request, name, 3));
    return this.partitions(name);
  }

  alter(name, fields) {
    return this.decide(decideAlteration, AlterTopicRequest.create({ name, ...fields }));
  }

  partitions(name?) {
    return name ? this.state.topicNamed(name).partitions : this.state.partitions();
  }

  /** Each broker's number of replicas, or of what `idsOf` gives, in id order. */
  counts(name?, idsOf = replicaIds) {
    const ids = this.partitions(name).flatMap(idsOf);
    return [...this.state.brokers.keys()].map((id) => ids.filter((each) => each === id).length);
  }

  leaderCounts(name?) {
    return this.counts(name, (partition) => replicaIds(partition).slice(0, 1));
  }

  /** Lets the live replicas that `select` accepts join their in-sync sets. */
  catchUp(select = (_id) => true) {
    const partitions = this.partitions().map((partition) => {
      const ids = replicaIds(partition).filter((id) => this.state.brokers.get(id).live && select(id));
      return withInSync(partition, [...partition.inSync, ...ids], ids);
    });
    this.apply({ partitions });
  }

  /** One round of automatic work. Returns whether it changed anything. */
  plan(options?) {
    const change = decideMoves(this.state, options);
    this.apply(change);
    return change !== undefined;
  }

  /** Runs automatic work to its end, and returns the number of replicas that it copied. */
  settle(options?) {
    let copied = 0;
    this.plan(options);
    for (let round = 0; round < 500; round++) {
      for (const { target, origin } of this.state.load.moving) {
        copied += target.filter((id) => !origin.includes(id)).length;
      }
      this.catchUp();
      if (!this.plan()) return copied;
    }
    throw new Error('Automatic work does not come to an end');
  }
}
