import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { compile, env, ROOT, sh } from './shell.fixture.js';

const scratch = mkdtempSync(join(tmpdir(), 'tailrace-package-'));
/** A fresh clone of the last commit. */
const clone = join(scratch, 'clone');

/** Starts `dev` in a process group of its own, and checks that a record goes through it. */
async function serveWith(cwd, [command, ...args]) {
  const dev = spawn(command, [...args, '--port', '0', '--admin-port', '0'], { cwd, env, detached: true });
  const closed = once(dev, 'close');
  let isOpen = true;
  closed.then(() => (isOpen = false));
  onTestFinished(async () => {
    if (isOpen) process.kill(-dev.pid, 'SIGKILL');
    await closed;
  });
  let log = '';
  dev.stderr.on('data', (chunk) => (log += chunk));
  await expect.poll(() => log, { timeout: 100_000 }).toContain('Ctrl-C stops it');

  const hints = log.match(/^ {2}.*npx tailrace (produce|consume) .*$/gm);
  expect(await sh(cwd, hints.join(' && '))).toBe('hello\n');
  const [, consoleUrl] = /Console {2}(\S+)/.exec(log);
  expect((await fetch(`${consoleUrl}/main.js`)).headers.get('content-type')).toContain('javascript');
  expect(await (await fetch(`${consoleUrl}/api/topics`)).text()).toContain('greetings');
  return { dev, closed };
}

beforeAll(() => sh(scratch, `git clone --quiet ${pathToFileURL(ROOT)} clone`));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe('a fresh clone', () => {
  beforeAll(() => sh(clone, 'npm run build'));

  test('npm start takes flags, serves, and passes a signal on', async () => {
    const { dev, closed } = await serveWith(clone, ['npm', 'start', '--']);
    dev.kill('SIGTERM');
    expect(await closed).toEqual([0, null]);
  });

  test('every package can be required and imported', async () => {
    const folders = (await sh(clone, 'ls -d packages/* services/*')).trim().split('\n');
    // Loading the command runs it.
    for (const folder of folders.filter((name) => name !== 'packages/cli')) {
      const name = `@tailrace/${basename(folder)}`;
      const script = `const loaded = require('${name}'); import('${name}').then((same) => console.log(same === loaded))`;
      expect(await sh(join(clone, folder), `node -e "${script}"`), name).toBe('true\n');
    }
  });

  test('it can import itself, and git sees no stray file', async () => {
    expect(
      await sh(
        clone,
        `node --input-type=module -e "import { Producer } from 'tailrace'; console.log(Producer.name)"`,
      ),
    ).toBe('Producer\n');
    expect(await sh(clone, 'git status --porcelain')).toBe('');
  });
});

async function tarball() {
  await sh(clone, 'npm pack --pack-destination ..');
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
}

describe.each([
  { from: 'tarball', source: tarball },
  { from: 'git', source: async () => `git+${pathToFileURL(clone)}` },
])('installed from $from', ({ from, source }) => {
  const app = join(scratch, from);

  beforeAll(async () => {
    mkdirSync(app);
    writeFileSync(join(app, 'package.json'), '{}');
    await sh(app, `npm install --prefer-offline --no-audit '${await source()}'`);
    cpSync(join(ROOT, 'test/package/app'), app, { recursive: true });
  });

  test('npx tailrace dev serves', async () => {
    await serveWith(app, ['npx', '--no', 'tailrace', 'dev']);
  });

  test('a typed program compiles strictly and runs', async () => {
    await compile(app, 'nodenext', 'typed.mts inference.mts');
    expect(JSON.parse(await sh(app, 'node typed.mjs'))).toEqual({
      values: ['none', 'gzip', 'snappy', 'lz4', 'zstd'],
      errors: ['TailraceError UNKNOWN_TOPIC', 'TailraceError INVALID_ARGUMENT'],
    });
  });

  test.each(['node16', 'nodenext', 'commonjs'])(
    'a CommonJS program compiles as %s and runs',
    async (module) => {
      await compile(app, module, 'required.cts');
      expect(JSON.parse(await sh(app, 'node required.cjs'))).toEqual({ cents: [250], isOneCopy: true });
    },
  );
});
