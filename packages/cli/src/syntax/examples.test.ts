import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildProgram } from './program.js';

const withDescendants = (command) => [
  command,
  ...command.createHelp().visibleCommands(command).filter(isOwn).flatMap(withDescendants),
];
const isOwn = (command) => command.name() !== 'help';
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function quietProgram() {
  const program = buildProgram('0.0.0');
  const output = { text: '' };
  const keep = (text) => (output.text += text);
  for (const command of withDescendants(program))
    command.configureOutput({ writeOut: keep, outputError: keep });
  return { program, output };
}

/** The arguments of each call of `tailrace` in a line of a shell. */
function callsIn(line) {
  return [...line.matchAll(/(?:^|[|(] ?)tailrace ([^|>#&)]*)/g)].map(([, text]) =>
    text.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", '')),
  );
}

/** Gives the command that would have run, or throws what the user would have been told. */
function parse(args) {
  const { program } = quietProgram();
  program.hook('preAction', (_, command) => {
    throw Object.assign(new Error(), { path: pathOf(command) });
  });
  try {
    program.parse(args, { from: 'user' });
  } catch (error) {
    if (error.path || error.code === 'commander.helpDisplayed') return error.path;
    throw new Error(`tailrace ${args.join(' ')}: ${error.message}`);
  }
}

const { program, output } = quietProgram();

test.each(withDescendants(program).map((command) => [pathOf(command), command]))(
  'the help of "%s" has examples of it, which parse',
  (path, command) => {
    output.text = '';
    command.outputHelp();
    const lines = (output.text.split('\nExamples:\n')[1] ?? '').split('\n').filter(Boolean);
    expect(lines).not.toEqual([]);
    for (const line of lines) {
      const reached = callsIn(line.trim()).map((args) => parse(args) ?? path);
      expect(reached, line).toContainEqual(expect.stringMatching(`^${path}`));
    }
  },
);

test("the commands on the manual's page parse", () => {
  const page = readFileSync(new URL('../../../../docs/cli.md', import.meta.url), 'utf8');
  const calls = page.match(/(?<=```sh\n)[^`]*/g).flatMap((block) => block.split('\n').flatMap(callsIn));
  expect(calls.length).toBeGreaterThan(5);
  for (const args of calls) expect(parse(args)).toMatch(`tailrace ${args[0]}`);
});

test('a stale example would be caught', () => {
  expect(() => parse(callsIn('echo | tailrace consume orders --until > file')[0])).toThrow('unknown option');
});
