import { createHash } from 'node:crypto';
import { type ApiName, type ResponseOf, ZERO_UUID } from '@tailrace/kafka-protocol';

const MEMBER_FIELDS = new Set(['memberId', 'leader']);
const FIRST_PRODUCER_ALIAS = 1001;

/** Ids of one kind. Those that the broker never gave pass through unchanged. */
class Renaming<Id> {
  readonly #aliases = new Map<Id, Id>();
  readonly #ids = new Map<Id, Id>();

  /** Gives a new id the first of `aliasAt(0)`, `aliasAt(1)` and so on that is free. */
  learn(id: Id, aliasAt: (index: number) => Id): void {
    if (this.#aliases.has(id)) return;
    let index = 0;
    while (this.#ids.has(aliasAt(index))) index++;
    this.#aliases.set(id, aliasAt(index));
    this.#ids.set(aliasAt(index), id);
  }

  aliasOf = (id: Id): Id => this.#aliases.get(id) ?? id;
  idOf = (alias: Id): Id => this.#ids.get(alias) ?? alias;
}

/**
 * Each broker makes up its own ids for topics, producers and members. Sequences use aliases, which depend only on whose
 * id it is and how many that owner has had, so a broker that reuses an id or changes one is still found out.
 */
export class Aliases {
  readonly producers = new Renaming<number>();
  readonly #topics = new Renaming<string>();
  readonly #members = new Renaming<string>();

  learn(api: ApiName, reply: unknown, clientId: string): void {
    if (api === 'CreateTopics' || api === 'Metadata') {
      for (const { name, topicId, errorCode } of (reply as ResponseOf<typeof api>).topics) {
        if (errorCode !== 0 || topicId === ZERO_UUID) continue;
        this.#topics.learn(topicId, (index) => createHash('md5').update(`${name}#${index}`).digest('hex'));
      }
    } else if (api === 'InitProducerId') {
      const { producerId } = reply as ResponseOf<typeof api>;
      if (producerId >= 0) this.producers.learn(producerId, (index) => FIRST_PRODUCER_ALIAS + index);
    } else if (api === 'JoinGroup' || api === 'ConsumerGroupHeartbeat') {
      this.#learnMember((reply as ResponseOf<typeof api>).memberId, clientId);
    } else if (api === 'DescribeGroups') {
      const members = (reply as ResponseOf<typeof api>).groups.flatMap((group) => group.members);
      for (const member of members) this.#learnMember(member.memberId, member.clientId);
    }
  }

  /** The request with this broker's ids. */
  toIds<Message>(request: Message): Message {
    return this.#renamed(request, 'idOf') as Message;
  }

  toAliases<Message>(reply: Message): Message {
    return this.#renamed(reply, 'aliasOf') as Message;
  }

  /** An id that a sequence chose itself holds a "#", as aliases do. */
  #learnMember(id: string | null, clientId: string): void {
    if (id && !id.includes('#')) this.#members.learn(id, (index) => `${clientId}#${index}`);
  }

  #renamed(value: unknown, way: 'idOf' | 'aliasOf', field = ''): unknown {
    if (field === 'topicId') return this.#topics[way](value as string);
    if (field === 'producerId') return this.producers[way](value as number);
    if (MEMBER_FIELDS.has(field)) return this.#members[way](value as string);
    if (Array.isArray(value)) return value.map((each) => this.#renamed(each, way));
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, each]) => [name, this.#renamed(each, way, name)]),
    );
  }
}
