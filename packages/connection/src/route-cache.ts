import { fromWireError, TailraceError } from '@tailrace/errors';
import type { MetadataResponse } from '@tailrace/rpc';
import { type ClusterInfo, clusterOf, type RoutedTopic, topicOf } from './routes.js';

/** The newest metadata that any broker has given. No part of it ever goes back to an older version. */
export class RouteCache {
  /** Kept after a topic's deletion, so that a stale broker cannot bring it back. */
  readonly #topicVersions = new Map<string, number>();
  readonly #topics = new Map<string, RoutedTopic>();
  #cluster: ClusterInfo | undefined;
  #version = 0;

  get cluster(): ClusterInfo | undefined {
    return this.#cluster;
  }

  get version(): number {
    return this.#version;
  }

  /** The topics that were last seen in an older version than the newest. */
  get outdatedTopics(): string[] {
    return [...this.#topics.keys()].filter((name) => this.#versionOf(name) < this.#version);
  }

  topic(name: string): RoutedTopic | undefined {
    return this.#topics.get(name);
  }

  isLeader(address: string): boolean {
    return [...this.#topics.values()].some(({ partitions }) =>
      partitions.some(({ leader }) => leader === address),
    );
  }

  /** Takes what is not stale, and puts the topics' failures in `failures`. Throws `WRONG_CLUSTER`. */
  absorb(address: string, response: MetadataResponse, failures: Map<string, TailraceError>): void {
    const cluster = clusterOf(response);
    if (this.#cluster && cluster.clusterId !== this.#cluster.clusterId) {
      throw new TailraceError(
        'WRONG_CLUSTER',
        `The broker at ${address} belongs to cluster ${cluster.clusterId}, but this client has been using cluster ` +
          `${this.#cluster.clusterId}. Give brokers of one cluster only, and use a new client for a new cluster.`,
      );
    }
    const { version } = response;
    if (version >= this.#version) {
      this.#cluster = cluster;
      this.#version = version;
    }
    for (const routes of response.topics) {
      const { name } = routes;
      if (version < this.#versionOf(name)) continue;
      if (routes.failure) {
        const failure = fromWireError(routes.failure);
        failures.set(name, failure);
        if (failure.retriable || !this.#topics.has(name)) continue;
        this.#topicVersions.set(name, version);
        // Those who miss a topic here take it to be deleted. Its leaders will tell them what is really wrong.
        if (failure.code !== 'NOT_AUTHORIZED') this.#topics.delete(name);
      } else {
        failures.delete(name);
        this.#topics.set(name, topicOf(routes, cluster));
        this.#topicVersions.set(name, version);
      }
    }
  }

  #versionOf(name: string): number {
    return this.#topicVersions.get(name) ?? 0;
  }
}
