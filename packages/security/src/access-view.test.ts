import { AccessUpdate, Operation, ResourceType } from '@tailrace/rpc';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { AccessView } from './access-view.js';
import { AclTable, keyOfAcl } from './acl-table.js';
import { MAX_DECISIONS } from './decisions.js';
import { ANYONE, SERVICE } from './principal.js';

const {
  OPERATION_ALL: ALL,
  OPERATION_READ: READ,
  OPERATION_WRITE: WRITE,
  OPERATION_DELETE: DELETE,
  OPERATION_ALTER: ALTER,
  OPERATION_DESCRIBE: DESCRIBE,
  OPERATION_DESCRIBE_CONFIGS: DESCRIBE_CONFIGS,
  OPERATION_ALTER_CONFIGS: ALTER_CONFIGS,
} = Operation;
const {
  RESOURCE_TYPE_TOPIC: TOPIC,
  RESOURCE_TYPE_GROUP: GROUP,
  RESOURCE_TYPE_CLUSTER: CLUSTER,
} = ResourceType;

const OPERATIONS = [READ, WRITE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS];
const RESOURCES = ['*', 'a', 'b', 'aa', 'ab'];
/** No ACL names one that ends in z, so these stand for all the rest. */
const NAMES = [...RESOURCES, '', 'z', '*z', 'az', 'bz', 'aaz', 'abz'];
const ANN = { kind: 'user', name: 'ann', id: '1' };

const acl = (fields) => ({
  user: 'ann',
  resourceType: TOPIC,
  resource: 'orders',
  prefixed: false,
  operation: READ,
  denies: false,
  ...fields,
});
const reading = (resource) => ({ operation: READ, resourceType: TOPIC, resource });

function viewWith(...acls) {
  const view = new AccessView();
  view.apply(AccessUpdate.create({ users: [ANN], acls }), true);
  return view;
}

function scan(acls, operation, resourceType, name) {
  const covering = acls.filter(
    (each) =>
      ['ann', '*'].includes(each.user) &&
      each.resourceType === resourceType &&
      (each.prefixed ? name.startsWith(each.resource) : [name, '*'].includes(each.resource)),
  );
  const implying =
    { [DESCRIBE]: [READ, WRITE, DELETE, ALTER], [DESCRIBE_CONFIGS]: [ALTER_CONFIGS] }[operation] ?? [];
  return (
    !covering.some((each) => each.denies && [operation, ALL].includes(each.operation)) &&
    covering.some((each) => !each.denies && [operation, ALL, ...implying].includes(each.operation))
  );
}

test('after any updates, every decision is that of a plain scan', () => {
  const anyAcl = fc.record({
    user: fc.constantFrom('ann', 'ann', 'an', '*'),
    resourceType: fc.constantFrom(TOPIC, TOPIC, GROUP),
    resource: fc.constantFrom(...RESOURCES),
    prefixed: fc.boolean(),
    operation: fc.constantFrom(ALL, ...OPERATIONS),
    denies: fc.constantFrom(false, false, true),
  });
  const anyStep = fc.record({
    added: fc.array(anyAcl, { maxLength: 8 }),
    removedAt: fc.array(fc.nat(), { maxLength: 3 }),
    isSnapshot: fc.constantFrom(false, false, false, true),
  });
  const property = fc.property(fc.array(anyStep, { maxLength: 6 }), (steps) => {
    const view = viewWith();
    const model = new Map();
    for (const { added, removedAt, isSnapshot } of steps) {
      const removedAcls = removedAt.map((at) => [...model.values()][at % model.size] ?? acl());
      view.apply(AccessUpdate.create({ users: [ANN], acls: added, removedAcls }), isSnapshot);
      if (isSnapshot) model.clear();
      for (const each of removedAcls) model.delete(keyOfAcl(each));
      for (const each of added) model.set(keyOfAcl(each), each);

      expect([view.acls.size, new Set(Array.from(view.acls, keyOfAcl))]).toEqual([
        model.size,
        new Set(model.keys()),
      ]);
      const kinds = [TOPIC, GROUP].flatMap((type) => OPERATIONS.map((operation) => [operation, type]));
      const decide = () =>
        kinds.map(([operation, resourceType]) => [
          view.allowsSome(ANN, operation, resourceType),
          ...NAMES.map((resource) => view.allows(ANN, { operation, resourceType, resource })),
        ]);
      const expected = kinds
        .map((kind) => NAMES.map((name) => scan([...model.values()], ...kind, name)))
        .map((each) => [each.includes(true), ...each]);
      expect([decide(), decide()].join()).toBe([expected, expected].join());
    }
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});

test('a user that has been removed has no rights, even when another takes the name', () => {
  const view = viewWith(acl({ user: '*' }));
  expect(view.allows(ANN, reading('orders'))).toBe(true);
  view.apply(AccessUpdate.create({ removedUsers: ['ann'], users: [{ name: 'ann', id: '2' }] }), false);
  expect(view.allows(view.userNamed('ann'), reading('orders'))).toBe(true);
  expect([view.allows(ANN, reading('orders')), view.allowsSome(ANN, READ, TOPIC)]).toEqual([false, false]);
});

test('no ACL binds a service, or a cluster that does not authenticate', () => {
  const view = viewWith(acl({ user: '*', denies: true }));
  expect([SERVICE, ANYONE].map((principal) => view.allows(principal, reading('orders')))).toEqual([
    true,
    true,
  ]);
});

test('a refusal names the user, the right and the resource', () => {
  const view = viewWith();
  const refusal = (field, text) =>
    expect.objectContaining({ code: 'NOT_AUTHORIZED', field, message: expect.stringContaining(text) });
  expect(() => view.require(ANN, reading('orders'))).toThrow(
    refusal('topic', '"ann" lacks the right read on the topic "orders".'),
  );
  expect(() => view.require(ANN, { operation: ALTER_CONFIGS, resourceType: CLUSTER, resource: '*' })).toThrow(
    refusal('cluster', 'alter-configs on the cluster.'),
  );
});

test('a decision is made once, and only so many are kept', () => {
  const view = viewWith(acl());
  const decide = vi.spyOn(AclTable.prototype, 'allows');
  const countFor = (...names) => {
    decide.mockClear();
    for (const name of names) view.allows(ANN, reading(name));
    return decide.mock.calls.length;
  };
  expect(countFor('orders', 'other', 'orders', 'other')).toBe(2);
  expect(countFor('x'.repeat(256), 'x'.repeat(256))).toBe(2);
  countFor(...Array.from({ length: MAX_DECISIONS }, (_, index) => `topic-${index}`));
  expect(countFor('orders')).toBe(1);
  decide.mockRestore();
});

test('a watcher hears of each change once it has been made, until it stops', () => {
  const view = viewWith();
  const seen = [];
  const stop = view.watch(() => seen.push(view.allows(ANN, reading('orders'))));
  view.apply(undefined, false);
  view.apply(AccessUpdate.create({ acls: [acl()] }), false);
  view.apply(undefined, true);
  stop();
  view.apply(undefined, true);
  expect(seen).toEqual([true, false]);
});
