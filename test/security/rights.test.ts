// Every operation of both data front ends: as nobody, without each right that it needs, and with just those rights.
import { apiByKey } from '@tailrace/kafka-protocol';
import { FrameType } from '@tailrace/protocol';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { KAFKA_ROWS } from './kafka-rows.fixture.js';
import { NATIVE_ROWS } from './native-rows.fixture.js';
import { EVERYTHING, useRights } from './rights.fixture.js';

/**
 * Named by its frame type or API, and then anything after a comma. `run` gives `OK`, an error's name, or `HIDDEN` when a
 * listing lacks the scene's resource.
 */
interface Row {
  /** Such as `read topic`, of the scene's topic. `fresh` is a topic that does not exist. */
  needs: string[];
  /** Rights that would do in place of `needs`. */
  or?: string[];
  /** What it gives without a right, where that is not the usual refusal. */
  without?: Record<string, string>;
  /** What it gives even to a user who has every right, if not `OK`. */
  gives?: string;
  /** That it changes the scene's state, which shows that a refused one could have. */
  changes?: boolean;
  beforeSignIn?: string;
  prepare?(scene): Promise<unknown>;
  run(client, scene, prepared): Promise<string>;
}

const rig = useRights();

const FRONT_ENDS = [
  {
    protocol: "Tailrace's protocol",
    rows: NATIVE_ROWS,
    connect: rig.native,
    served: async () => Object.keys(FrameType),
    refusalOf: () => 'NOT_AUTHORIZED',
    toNobody: 'AUTHENTICATION_FAILED',
  },
  {
    protocol: "Kafka's protocol",
    rows: KAFKA_ROWS,
    connect: rig.kafka,
    served: async () =>
      (await rig.serviceKafka.call('ApiVersions', {}, 0)).apiKeys.map(({ apiKey }) => apiByKey(apiKey).name),
    refusalOf: (need) => `${kindOf(need).toUpperCase().replace('-', '_')}_AUTHORIZATION_FAILED`,
    toNobody: 'The connection closed.',
  },
];

const kindOf = (need) => need.split(' ')[1].replace(/fresh|any-topic/, 'topic');

function aclFor(need, { topic, fresh, group, id }) {
  const [operation, what] = need.split(' ');
  return `${operation} ${kindOf(need)} ${{ topic, fresh, group, 'transactional-id': id }[what] ?? '*'}`;
}

const outcomeOf = (row, client, scene) =>
  row.run(client, scene, scene.prepared).catch((error) => error.code ?? error.message);

const stateOf = async (scenes) => JSON.stringify(await Promise.all(scenes.map(rig.stateOf)));

describe.each(FRONT_ENDS)('$protocol', ({ rows, connect, served, refusalOf, toNobody }) => {
  const entries = Object.entries<Row>(rows);
  const scenes = {};
  beforeAll(async () => {
    const set = async ([name, row]) => {
      scenes[name] = await rig.scene();
      scenes[name].prepared = await row.prepare?.(scenes[name]);
    };
    await Promise.all(entries.map(set));
  });

  test('has a row for every operation', async () => {
    expect(new Set(entries.map(([name]) => name.split(',')[0]))).toEqual(new Set(await served()));
  });

  // Side by side, since each refusal is held back for a while.
  test('serves nobody who has not signed in', async () => {
    const before = await stateOf(Object.values(scenes));
    const attempt = async ([name, row]) => {
      const nobody = await connect({ ca: rig.tls.ca });
      return [name, await outcomeOf(row, nobody, scenes[name]).finally(() => nobody.close())];
    };
    const expected = entries.map(([name, { beforeSignIn = toNobody }]) => [name, beforeSignIn]);
    expect(await Promise.all(entries.map(attempt))).toEqual(expected);
    expect(await stateOf(Object.values(scenes))).toBe(before);
  });

  test.each(entries)('%s', async (name, row) => {
    const { needs, or = [], without = {}, gives = 'OK', changes = false } = row;
    const scene = scenes[name];
    const user = await connect();
    onTestFinished(() => user.close());
    const attemptWith = async (...acls) => {
      await rig.grant(...acls);
      const before = await stateOf([scene]);
      return { outcome: await outcomeOf(row, user, scene), changes: (await stateOf([scene])) !== before };
    };

    for (const need of needs) {
      const denials = [need, ...or].map((each) => `deny ${aclFor(each, scene)}`);
      const outcome = without[need] ?? refusalOf(need);
      expect(await attemptWith(...EVERYTHING, ...denials), `without ${need}`).toEqual({
        outcome,
        changes: false,
      });
    }
    const acls = gives === 'OK' ? needs.map((need) => aclFor(need, scene)) : EVERYTHING;
    expect(await attemptWith(...acls), 'with its rights').toEqual({ outcome: gives, changes });
  });
});
