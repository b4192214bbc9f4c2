import { createRequire } from 'node:module';
import { messageOf, TailraceError } from '@tailrace/errors';
import {
  type ClusterView,
  type MemberTerms,
  quote,
  type StoredSubscription,
  type Topic,
} from '@tailrace/rpc';
import type { AccessView } from '@tailrace/security';
import type { RE2JS } from 're2js';
import { Guard } from '../core/guard.js';
import { dropOldest } from '../core/maps.js';

const MAX_PATTERN_LENGTH = 500;
/** A match takes time in proportion to this, which counted repeats multiply. */
const MAX_PATTERN_INSTRUCTIONS = 2000;
const MAX_CACHED_PATTERNS = 1000;
/** A coordinator that takes over can have to finish what the last one left undone. */
const MAX_REMEMBERED_DELETIONS = 10_000;

const requireModule = createRequire(import.meta.url);

/** What a whole group subscribes to, or one member. */
export type Interest = StoredSubscription & Pick<MemberTerms, 'user'>;

interface Pattern {
  readonly expression: RE2JS;
  /** The ids of its matches, until a topic changes. */
  matches: string[] | undefined;
}

/** The cluster's topics, as groups see them. */
export class TopicCatalog {
  readonly #cluster: ClusterView;
  readonly #access: AccessView;
  readonly #patterns = new Map<string, Pattern>();
  readonly #deletedIds = new Set<string>();

  constructor(cluster: ClusterView, access: AccessView) {
    this.#access = access;
    this.#cluster = cluster;
  }

  topic(id: string): Topic | undefined {
    return this.#cluster.topics.get(id)?.topic;
  }

  named(name: string): Topic | undefined {
    return this.#cluster.topicNamed(name)?.topic;
  }

  /** A topic that is merely missing from the metadata has not been deleted. */
  wasDeleted(id: string): boolean {
    return this.#deletedIds.has(id) && !this.topic(id);
  }

  /** Follows any change to the cluster's topics. */
  refresh(deletedIds: readonly string[]): void {
    for (const pattern of this.#patterns.values()) pattern.matches = undefined;
    for (const id of deletedIds) this.#deletedIds.add(id);
    dropOldest(this.#deletedIds, Math.max(MAX_REMEMBERED_DELETIONS, deletedIds.length));
  }

  /** Fails for a pattern that is malformed or too large. */
  resolve({ topics, patterns, user }: Interest): Topic[] {
    const named = topics.flatMap((name) => this.named(name) ?? []);
    const matched = patterns
      .flatMap((source) => this.#idsMatching(source))
      .flatMap((id) => this.topic(id) ?? []);
    return [...new Set([...named, ...(user === undefined ? matched : this.#readableBy(user, matched))])];
  }

  covers({ topics, patterns }: StoredSubscription, name: string): boolean {
    return topics.includes(name) || patterns.some((source) => this.#pattern(source).expression.test(name));
  }

  #readableBy(user: string, topics: readonly Topic[]): Topic[] {
    const principal = this.#access.userNamed(user);
    const guard = principal && new Guard(this.#access, this.#cluster, principal);
    return topics.filter(({ name }) => guard?.may('read', name));
  }

  #idsMatching(source: string): string[] {
    const pattern = this.#pattern(source);
    pattern.matches ??= this.#cluster
      .userTopics()
      .filter(({ name }) => pattern.expression.test(name))
      .map(({ id }) => id);
    return pattern.matches;
  }

  #pattern(source: string): Pattern {
    let pattern = this.#patterns.get(source);
    if (!pattern) {
      pattern = { expression: compilePattern(source), matches: undefined };
      dropOldest(this.#patterns.set(source, pattern), MAX_CACHED_PATTERNS);
    }
    return pattern;
  }
}

export function compilePattern(source: string): RE2JS {
  const refusal = (reason: string) =>
    new TailraceError('INVALID_ARGUMENT', `The topic pattern ${quote(source)} ${reason}.`);
  if (source.length > MAX_PATTERN_LENGTH) throw refusal(`has more than ${MAX_PATTERN_LENGTH} characters`);
  // Loaded here, so that a broker that meets no pattern never pays for it.
  const library: typeof import('re2js') = requireModule('re2js');
  let expression: RE2JS;
  try {
    expression = library.RE2JS.compile(source);
  } catch (error) {
    throw refusal(
      `is not in RE2's syntax, which has no lookaround or backreferences: ${quote(messageOf(error))}`,
    );
  }
  if (expression.programSize() > MAX_PATTERN_INSTRUCTIONS)
    throw refusal('is too complex. Use smaller repeats');
  return expression;
}
