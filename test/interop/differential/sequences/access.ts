import type { Sequence } from '../sequence.js';

const ANY = 1;
const ANY_ACL = { resourceTypeFilter: ANY, patternTypeFilter: ANY, operation: ANY, permissionType: ANY };
const RATES = ['producer_byte_rate', 'consumer_byte_rate'];
/** By mechanism. */
const HASH_BYTES = { 1: 32, 2: 64 };

/** Passwords and quotas, which both brokers keep without authentication, and ACLs and SASL, which both then refuse. */
export function access(s: Sequence): Promise<void> {
  const steps = [
    acls,
    sasl,
    alterCredentials,
    alterCredentials,
    describeCredentials,
    alterQuotas,
    alterQuotas,
    describeQuotas,
  ];
  return s.repeat(
    12,
    steps.map((step) => () => step(s)),
  );
}

const anyName = (s: Sequence) => s.name(s.pick(['a', 'b']));

async function acls(s: Sequence) {
  const [mistake, resourceName = 'orders'] = s.mistake(0.3, { 'no resource': '' });
  const filter = { ...ANY_ACL, resourceNameFilter: resourceName };
  const acl = {
    resourceType: 2,
    resourceName,
    principal: 'User:a',
    host: '*',
    operation: 3,
    permissionType: 3,
  };
  await s.call('DescribeAcls', filter, { mistake });
  await s.call('CreateAcls', { creations: [acl] }, { mistake });
  await s.call('DeleteAcls', { filters: [filter] }, { mistake });
}

async function sasl(s: Sequence) {
  const options = { mistake: 'no authentication', isRepeated: true };
  await s.call('SaslHandshake', { mechanism: 'SCRAM-SHA-256' }, options);
  await s.call('SaslAuthenticate', { authBytes: Buffer.from('n,,n=a,r=b') }, options);
}

function alterCredentials(s: Sequence) {
  const deletion = { name: anyName(s), mechanism: s.pick([1, 2]) };
  const upsertion = {
    ...deletion,
    iterations: s.pick([4096, 16_384]),
    salt: Buffer.alloc(24, 1),
    saltedPassword: Buffer.alloc(HASH_BYTES[deletion.mechanism], 2),
  };
  const [
    mistake,
    change = s.pick([{ upsertions: [upsertion] }, { upsertions: [upsertion] }, { deletions: [deletion] }]),
  ] = s.mistake(0.4, {
    'too few iterations': { upsertions: [{ ...upsertion, iterations: 4095 }] },
    'too many iterations': { upsertions: [{ ...upsertion, iterations: 16_385 }] },
    'an unknown mechanism': { upsertions: [{ ...upsertion, mechanism: 0 }] },
    'no name': { upsertions: [{ ...upsertion, name: '' }] },
    'a repeated user': { upsertions: [upsertion, upsertion] },
    'an unknown user': { deletions: [{ ...deletion, name: s.name('unknown') }] },
  });
  return s.call('AlterUserScramCredentials', { upsertions: [], deletions: [], ...change }, { mistake });
}

function describeCredentials(s: Sequence) {
  const name = anyName(s);
  const [mistake, users = s.pick([null, [], [{ name }]])] = s.mistake(0.3, {
    'a repeated user': [{ name }, { name }],
    'an unknown user': [{ name: s.name('unknown') }],
  });
  return s.call('DescribeUserScramCredentials', { users }, { mistake });
}

/** Each has a name of this sequence, since a quota for everyone would show in the others. */
function anyEntity(s: Sequence) {
  const [first, second] = s.some(['user', 'client-id']);
  return [
    { entityType: first, entityName: anyName(s) },
    ...(second ? [{ entityType: second, entityName: s.pick([null, anyName(s)]) }] : []),
  ];
}

function alterQuotas(s: Sequence) {
  const ops = s
    .some(RATES)
    .map((key) => ({ key, value: s.pick([1, 2 ** 40]), remove: s.random.chance(0.3) }));
  const [key] = RATES;
  const [mistake, change] = s.mistake(0.4, {
    'no entity': { entity: [] },
    'an empty name': { entity: [{ entityType: 'user', entityName: '' }] },
    'an unknown entity type': { entity: [{ entityType: 'topic', entityName: anyName(s) }] },
    'an unknown quota': { ops: [{ key: 'unknown', value: 1 }] },
    'the removal of an unknown quota': { ops: [{ key: 'unknown', value: 0, remove: true }] },
    'a repeated quota': { ops: [...ops, ...ops] },
    'a rate of 0': { ops: [{ key, value: 0 }] },
    'a fractional rate': { ops: [{ key, value: 1.5 }] },
  });
  const entries = [{ entity: anyEntity(s), ops, ...change }];
  return s.call('AlterClientQuotas', { entries, validateOnly: s.random.chance(0.2) }, { mistake });
}

function describeQuotas(s: Sequence) {
  const usual = anyEntity(s).map(({ entityType, entityName }) =>
    s.random.chance(0.5)
      ? { entityType, matchType: 2 }
      : { entityType, matchType: entityName ? 0 : 1, match: entityName },
  );
  const [mistake, components = s.pick([usual, usual, []])] = s.mistake(0.3, {
    'a repeated entity type': [...usual, ...usual],
    'an unknown entity type': [{ entityType: 'topic', matchType: 2 }],
    'an unknown match type': [{ entityType: 'user', matchType: 9 }],
    'no name to match': [{ entityType: 'user', matchType: 0 }],
  });
  return s.call('DescribeClientQuotas', { components, strict: s.random.chance(0.5) }, { mistake });
}
