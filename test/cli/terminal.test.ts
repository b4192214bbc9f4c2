import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster } from '@tailrace/embedded';
import { afterAll, expect, test } from 'vitest';
import { TailraceProcess } from '../support/processes.js';
import { send } from './cluster.fixture.js';
import { onTerminal } from './terminal.fixture.js';

const cluster = await startCluster({ topics: ['orders', 'slow'] });
const env = { TAILRACE_BROKERS: cluster.brokers.join() };
await send(cluster.brokers, 'orders', ['one', 'two']);
afterAll(() => cluster.close());

const CLEAR_LINE = '\r\x1b[K';

test.each([
  { shell: 'bash --norc', setUp: 'source <(tailrace completion bash)' },
  { shell: 'zsh -f', setUp: 'autoload compinit; compinit -u -D; source <(tailrace completion zsh)' },
  { shell: 'fish --no-config', setUp: 'tailrace completion fish | source' },
])('Tab completes commands, topics, files and values in $shell', async ({ shell, setUp }) => {
  const terminal = onTerminal(shell);
  for (const file of ['my input.txt', 'root.crt']) writeFileSync(join(terminal.folder, file), '');
  const brokers = `--brokers ${cluster.brokers}`;
  terminal.type(`${setUp}\n`);
  // Ctrl-A goes to the start of the line, so that the shell prints what it has completed.
  terminal.type(`tailrace prod\t${brokers} ord\tmy\\ inp\t--compression=sn\t--tls-ca=ro\t`);
  terminal.type('\x01echo > line.txt \n');
  terminal.type('echo fini""shed\n');
  await terminal.shows('finished');
  expect(readFileSync(join(terminal.folder, 'line.txt'), 'utf8')).toBe(
    `tailrace produce ${brokers} orders my input.txt --compression=snappy --tls-ca=root.crt\n`,
  );
});

test('produce shows progress on a terminal, and clears it for the summary', async () => {
  const terminal = onTerminal('cat | tailrace produce slow', env);
  terminal.type('one\n');
  await terminal.shows(/1 record \(3 B\) in .*B\/s/);
  terminal.type('\x04');
  await terminal.shows(`${CLEAR_LINE}Produced 1 record`);
});

test('consume shows progress when it writes to a file, and keeps it out of the file', async () => {
  const terminal = onTerminal('tailrace consume orders > out.txt', env);
  await terminal.shows('Wrote 2 records (8 B)');
  expect(readFileSync(join(terminal.folder, 'out.txt'), 'utf8')).toBe('one\ntwo\n');
});

test('consume ends after head has, with nothing more to write and no progress shown', async () => {
  const terminal = onTerminal('(tailrace consume orders; echo "exit $?" >&2) | head -1', env);
  await terminal.exited;
  expect(terminal.screen).toBe('one\r\nexit 0\r\n');
});

test('commands end quietly when their output has no reader', async () => {
  const commands = [
    '--help',
    'completion bash',
    'topic describe orders',
    'cluster status --json',
    'cluster watch',
  ];
  const runs = commands.map((words) => new TailraceProcess(words.split(' '), { env }));
  for (const { child } of runs) child.stdout.destroy();
  for (const { exited } of runs) expect(await exited).toMatchObject({ code: 0, stderr: '' });
});

test.each([[[]], [['--json']]])(
  'a generated password that nothing reads is an error, with %j',
  async (flags) => {
    const run = new TailraceProcess(['user', 'create', `unread${flags.length}`, ...flags], { env });
    run.child.stdout.destroy();
    expect(await run.exited).toMatchObject({ code: 1, stderr: expect.stringContaining('user passwd') });
  },
);

test('an interrupted bench says so by its exit code, though Ctrl-C ended its reader too', async () => {
  const run = new TailraceProcess(['bench', '--volume=1KiB', '--duration=1m', '--partitions=1'], { env });
  run.child.stdout.destroy();
  await run.printed(/Measuring/);
  expect((await run.stop('SIGINT')).code).toBe(130);
});
