// Runs the pages' examples as they stand but for the broker's port, in a project that has the built package installed.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { codeBlocks, ROOT, readPage } from '../support/pages.js';
import { startDev, temporaryFolder } from '../support/processes.js';

async function startProject() {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/tailrace'));
  const { address } = await startDev();
  const env = { PATH: process.env.PATH, TAILRACE_BROKERS: address };
  return {
    save: (name, code) => writeFileSync(join(folder, name), code.replaceAll('127.0.0.1:9092', address)),
    run(program, ...args) {
      const running = promisify(execFile)(program, args, { cwd: folder, env });
      onTestFinished(() => void running.child.kill('SIGKILL'));
      return running;
    },
  };
}

test("the README's commands and program work", async () => {
  const page = readPage('README.md');
  const project = await startProject();
  // test/package runs `npm start` and the real npx, in a fresh clone.
  const [start, commands, ...untested] = codeBlocks(page, 'sh');
  expect([start, untested]).toEqual([expect.stringMatching(/^npm start /), []]);
  const npx = `npx() { shift; '${process.execPath}' node_modules/tailrace/dist/tailrace.cjs "$@"; }`;
  expect((await project.run('sh', '-ec', `${npx}\n${commands}`)).stdout).toBe('hello\n');

  project.save('hello.mjs', codeBlocks(page, 'js')[0]);
  expect(await project.run(process.execPath, 'hello.mjs')).toEqual({ stdout: 'u1: paid\n', stderr: '' });
});

test("the clients page's programs compile strictly, and work in their order", async () => {
  const project = await startProject();
  const programs = codeBlocks(readPage('docs/clients.md'), 'ts');
  for (const [index, code] of programs.entries()) project.save(`${index}.mts`, code);
  const flags = '--strict --module nodenext --target es2022'.split(' ');
  const sources = programs.map((_, index) => `${index}.mts`);
  await project
    .run(join(ROOT, 'node_modules/.bin/tsc'), ...flags, ...sources)
    .catch(({ stdout, message }) => {
      throw new Error(stdout || message);
    });

  const outputs = [];
  for (const [index, code] of programs.entries()) {
    const running = project.run(process.execPath, `${index}.mjs`);
    // The group's member runs until it is told to stop.
    if (code.includes('SIGTERM'))
      running.child.stdout.on('data', (text) => text.includes('paid 75') && running.child.kill('SIGTERM'));
    outputs.push((await running).stdout);
  }
  expect(outputs).toEqual([
    '4 partitions\n',
    'offsets 0 to 2\n',
    '0 ann {"cents":250}\n1 ann {"cents":100}\n2 ann {"cents":75}\n',
    'ann paid 250\nann paid 100\nann paid 75\n',
    'RECORD_TOO_LARGE is not in the log\n',
    'lag 0\n',
  ]);
});
