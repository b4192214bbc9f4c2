import type { RequestOf } from '@tailrace/kafka-protocol';
import { type Quota, type QuotaSubject, quote } from '@tailrace/rpc';
import { changeAll, withController } from '../admin/changes.js';
import { KafkaRefusal, kafkaFailure } from '../errors.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';

type Filter = RequestOf<'DescribeClientQuotas'>;
type Entry = RequestOf<'AlterClientQuotas'>['entries'][number];
type Rates = Omit<Quota, 'subject'>;

const SUBJECT_FIELDS = new Map<string, keyof QuotaSubject>([
  ['user', 'user'],
  ['client-id', 'clientId'],
]);
const RATE_FIELDS = new Map<string, keyof Rates>([
  ['producer_byte_rate', 'inBytesPerSecond'],
  ['consumer_byte_rate', 'outBytesPerSecond'],
]);
const MatchType = { name: 0, default: 1, any: 2 } as const;
/** Our name for each that has no quota of its own, which Kafka calls null. */
const DEFAULT = '';
/** As a rate in a change. */
const REMOVED = 0;

export const describeClientQuotas: Handler<'DescribeClientQuotas'> = {
  versions: [0, 1],
  async handle(filter, context) {
    try {
      const matches = matcherOf(filter);
      const { quotas } = await withController(context, (call) => call('listQuotas', {}));
      return { entries: quotas.filter(({ subject = {} }) => matches(subject)).map(toKafkaQuota) };
    } catch (error) {
      return kafkaFailure(error);
    }
  },
};

export const alterClientQuotas: Handler<'AlterClientQuotas'> = {
  versions: [0, 1],
  async handle({ entries, validateOnly }, context) {
    const outcomes = await changeAll(context, {
      items: entries,
      keyOf: keyOfEntry,
      async change({ entity, ops }, call) {
        await call('alterQuotas', {
          changes: [{ subject: subjectOf(entity), ...ratesOf(ops) }],
          validateOnly,
        });
        return {};
      },
    });
    const answers = onePerKey(outcomes, ({ item }) => keyOfEntry(item));
    return { entries: answers.map(({ item: { entity }, outcome }) => ({ entity, ...outcome })) };
  },
};

function keyOfEntry({ entity }: Entry): string {
  const parts = entity.map(({ entityType, entityName }) => JSON.stringify([entityType, entityName]));
  return parts.sort().join();
}

function toKafkaQuota(quota: Quota) {
  return {
    entity: [...SUBJECT_FIELDS].flatMap(([entityType, field]) => {
      const name = quota.subject?.[field];
      return name === undefined ? [] : { entityType, entityName: name === DEFAULT ? null : name };
    }),
    values: [...RATE_FIELDS].flatMap(([key, field]) => {
      const value = quota[field];
      return value === undefined ? [] : { key, value };
    }),
  };
}

function matcherOf({ components, strict }: Filter): (subject: QuotaSubject) => boolean {
  const tests = new Map<keyof QuotaSubject, (name: string) => boolean>();
  for (const { entityType, matchType, match } of components) {
    const field = SUBJECT_FIELDS.get(entityType);
    if (!field) throw new KafkaRefusal('UNSUPPORTED_VERSION', noSuchEntity(entityType));
    if (tests.has(field)) throw repeated(entityType);
    if (matchType === MatchType.name && match !== null)
      tests.set(field, (name) => name !== DEFAULT && name === match);
    else if (matchType === MatchType.default && match === null) tests.set(field, (name) => name === DEFAULT);
    else if (matchType === MatchType.any && match === null) tests.set(field, () => true);
    else throw refusal('A filter has the match type 0 and a name, or else the type 1 or 2 and no name.');
  }
  return (subject) =>
    [...SUBJECT_FIELDS.values()].every((field) => {
      const name = subject[field];
      return name === undefined ? !tests.has(field) : (tests.get(field)?.(name) ?? !strict);
    });
}

function subjectOf(entity: Entry['entity']): QuotaSubject {
  const subject: QuotaSubject = {};
  for (const { entityType, entityName } of entity) {
    const field = SUBJECT_FIELDS.get(entityType);
    if (!field) throw refusal(noSuchEntity(entityType));
    if (field in subject) throw repeated(entityType);
    if (entityName === '')
      throw refusal(`The name of a ${entityType} cannot be empty. The default's is null.`);
    subject[field] = entityName ?? DEFAULT;
  }
  return subject;
}

function ratesOf(ops: Entry['ops']): Rates {
  const rates: Rates = {};
  for (const { key, value, remove } of ops) {
    const field = RATE_FIELDS.get(key);
    if (!field) {
      // Tools that save a form remove each quota that was left blank.
      if (remove) continue;
      throw refusal(`There is no quota ${quote(key)}, only ${[...RATE_FIELDS.keys()].join(' and ')}.`);
    }
    if (field in rates) throw repeated(key);
    if (!remove && !(Number.isInteger(value) && value > 0))
      throw refusal(`${key} must be a whole number above 0, not ${value}.`);
    rates[field] = remove ? REMOVED : value;
  }
  return rates;
}

const noSuchEntity = (type: string) => `Quotas are for a user or a client-id, not for ${quote(type)}.`;
const refusal = (message: string) => new KafkaRefusal('INVALID_REQUEST', message);
const repeated = (name: string) => refusal(`${name} is named more than once.`);
