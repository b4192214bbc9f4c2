import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/processes.js';

const SCRIPT = fileURLToPath(new URL('../../scripts/check-imports.js', import.meta.url));

/** Checks a workspace that has one package. */
function check({ name, dependencies, source = dependencies.map((each) => `import '${each}';`).join('\n') }) {
  const root = temporaryFolder();
  const folder = join(root, 'packages', name);
  mkdirSync(join(root, 'services'));
  mkdirSync(join(folder, 'src'), { recursive: true });
  writeFileSync(join(root, 'package.json'), JSON.stringify({ dependencies: { pino: '*' } }));
  const declared = Object.fromEntries(dependencies.map((each) => [each, '*']));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: declared }));
  writeFileSync(join(folder, 'src/index.ts'), source);
  return spawnSync(process.execPath, [SCRIPT, root], { encoding: 'utf8' });
}

test('a package that keeps the rules passes', () => {
  const source = `import 'node:fs'; import 'pino'; export * from '@tailrace/platform/node'; // import 'comment'`;
  expect(check({ name: 'storage', dependencies: ['@tailrace/platform', 'pino'], source })).toMatchObject({
    status: 0,
    stderr: 'Checked the imports of 1 packages: 0 problems.\n',
  });
});

test.each([
  { name: 'records', dependencies: ['@tailrace/storage'], problem: 'imports only those before it' },
  { name: 'admin', dependencies: ['@tailrace/controller'], problem: 'imports only those before it' },
  { name: 'controller', dependencies: ['@tailrace/broker'], problem: 'services do not import each other' },
  { name: 'broker', dependencies: ['@tailrace/producer'], problem: 'do not use the client packages' },
  { name: 'consumer', dependencies: ['@tailrace/linux'], problem: 'clients pull in no server code' },
  { name: 'connection', dependencies: ['@tailrace/storage'], problem: 'clients pull in no server code' },
  { name: 'novelty', dependencies: [], problem: 'has no place in ORDER' },
  { name: 'cli', dependencies: ['commander'], problem: 'missing from the root' },
  { name: 'cli', dependencies: ['pino'], source: '', problem: 'never imports it' },
  {
    name: 'cli',
    dependencies: [],
    source: `import '../../admin/src/index.js';`,
    problem: 'outside its package',
  },
  { name: 'cli', dependencies: [], source: `import type { Logger } from 'pino';`, problem: 'not in its' },
  { name: 'cli', dependencies: [], source: `type L = import('pino').Logger;`, problem: 'not in its' },
  { name: 'cli', dependencies: [], source: `const load = () => import('pino');`, problem: 'not in its' },
])('$name fails with "$problem"', ({ problem, ...workspacePackage }) => {
  const { status, stderr } = check(workspacePackage);
  expect(stderr).toContain(problem);
  expect(status).toBe(1);
});
