import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nodePlatform } from '@tailrace/platform/node';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Etcd, startEtcd } from '../../../../test/support/etcd.js';
import { openEtcdStore } from './etcd/etcd-store.js';
import { openFileStore } from './file/file-store.js';

const ORDINARY = { essential: false };
const root = mkdtempSync(join(tmpdir(), 'tailrace-store-'));
let etcd: Etcd;
beforeAll(async () => {
  etcd = await startEtcd();
});
afterAll(async () => {
  await etcd?.close();
  rmSync(root, { recursive: true });
});

describe.each([
  { kind: 'file', openNamed: (name) => openFileStore({ folder: join(root, name), platform: nodePlatform }) },
  { kind: 'etcd', openNamed: (name) => openEtcdStore({ endpoints: [etcd.url], prefix: `/${name}` }) },
])('the $kind store', ({ openNamed }) => {
  async function lead(name = randomUUID()) {
    const store = await openNamed(name);
    onTestFinished(() => store.close());
    const reopen = () => store.close().then(() => lead(name));
    return { store, term: await store.tryLead(), reopen };
  }

  test('holds what a map would, across reopening', async () => {
    const value = fc.option(fc.string({ unit: 'grapheme' }), { nil: undefined });
    const write = fc.uniqueArray(fc.record({ key: fc.constantFrom('a', 'a/1', 'a/10', 'é', 'z'), value }), {
      minLength: 1,
      selector: ({ key }) => key,
    });
    const property = fc.asyncProperty(
      fc.array(fc.tuple(write, fc.boolean()), { maxLength: 6 }),
      async (steps) => {
        const model = new Map();
        let open = await lead();
        for (const [operations, reopen] of steps) {
          await open.term.write(operations, ORDINARY);
          for (const { key, value } of operations)
            value === undefined ? model.delete(key) : model.set(key, value);
          if (reopen) open = await open.reopen();
          expect(await open.term.load()).toEqual(model);
        }
        await open.store.close();
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });

  test('takes more operations and bytes than one etcd transaction, and more keys than one page', async () => {
    const { term, reopen } = await lead();
    const entries = Array.from({ length: 10_500 }, (_, i) => [
      `k/${i}`,
      i < 4 ? 'x'.repeat(600_000) : `${i}`,
    ]);
    await term.write(
      entries.map(([key, value]) => ({ key, value })),
      ORDINARY,
    );
    const loaded = await (await reopen()).term.load();
    expect(loaded.size).toBe(entries.length);
    expect(entries.filter(([key, value]) => loaded.get(key) !== value)).toEqual([]);
  });

  test('has one term at a time, and one that has ended cannot write', async () => {
    const { store, term } = await lead();
    expect(await store.tryLead()).toBeUndefined();
    await term.resign();
    expect(term.ended.aborted).toBe(true);
    const next = await store.tryLead();
    await expect(term.write([{ key: 'a', value: '1' }], ORDINARY)).rejects.toMatchObject({
      code: 'NOT_ACTIVE_CONTROLLER',
    });
    expect(await next.load()).toEqual(new Map());
  });

  test('closing ends the term, and can be repeated', async () => {
    const { store, term } = await lead();
    await Promise.all([store.close(), store.close()]);
    expect(term.ended.aborted).toBe(true);
    await expect(store.tryLead()).rejects.toMatchObject({ code: 'CLOSED' });
  });
});
