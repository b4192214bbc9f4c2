import { expect, test } from 'vitest';
import { freePorts } from '../support/ports.js';
import { tailrace } from '../support/processes.js';

test.each([
  { args: 'prodcue t', message: 'Did you mean produce?' },
  { args: 'consume t --untill-end', message: 'Did you mean --until-end?' },
  { args: 'produce t --compression zstandard', message: 'The choices are none, gzip, snappy, lz4, zstd.' },
  { args: 'produce t --json --raw', message: 'cannot be used with' },
  { args: 'bench --volume 2parsecs', message: 'is not a size' },
  { args: 'bench --existing-topic t --partitions 2', message: 'cannot be used with' },
  { args: 'topic alter t', message: 'with --config, --reset, --partitions or --replicas' },
  { args: 'topic reassign t 0 1,two', message: 'Give a whole number' },
  { args: 'group reset g --to latest --partition 0', message: '--partition needs --topic.' },
  { args: 'consume t --group g --partition 0', message: 'cannot be used with' },
  { args: 'txn abort --topic t', message: 'either a transactional id, or --topic and --partition' },
  { args: 'dev', env: { TAILRACE_ADMIN_PORT: '70000' }, message: /TAILRACE_ADMIN_PORT.*from 0 to 65535/ },
  { args: 'topic list', env: { TAILRACE_JSON: 'maybe' }, message: 'Set it to true or false.' },
])('"$args" is refused as wrong usage', async ({ args, env, message }) => {
  const { code, stdout, stderr } = await tailrace(args.split(' '), { env });
  expect(stderr).toMatch(message);
  expect({ code, stdout: `${stdout}` }).toEqual({ code: 2, stdout: '' });
});

test('an unknown variable is only warned of', async () => {
  const { code, stdout, stderr } = await tailrace(['--version'], { env: { TAILRACE_BROKER: 'x' } });
  expect(stderr).toBe(
    'warning: TAILRACE_BROKER is not a variable that tailrace reads. Did you mean "TAILRACE_BROKERS"?\n',
  );
  expect(`${stdout}`).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(code).toBe(0);
});

test('an unreachable broker is named, with no stack trace', async () => {
  const address = `127.0.0.1:${await freePorts(1)}`;
  const commands = [['produce', 't'], ['consume', 't'], ['topic', 'list'], ['bench']];
  const runs = commands.map((args) => tailrace([...args, '--brokers', address], { input: 'line\n' }));
  for (const { code, stderr } of await Promise.all(runs)) {
    expect(stderr).toContain(address);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).toBe(1);
  }
});
