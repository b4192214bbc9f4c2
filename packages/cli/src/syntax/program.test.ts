import { expect, test } from 'vitest';
import { buildProgram } from './program.js';
import { signIn } from './shared.js';

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const commands = leavesOf(buildProgram('0.0.0'));

test('every command that connects to a cluster can sign in, but the console, whose visitors do', () => {
  const clients = commands.filter(
    ({ options, parent }) => parent.name() === 'health' || options.some(({ long }) => long === '--brokers'),
  );
  expect(clients.length).toBeGreaterThan(30);
  const lacking = clients.filter(({ options }) => signIn.some((option) => !options.includes(option)));
  expect(lacking.map((command) => command.name())).toEqual(['console']);
});

test('no flag takes a password', () => {
  const flags = commands.flatMap(({ options }) => options.filter(({ required }) => required));
  expect(flags.map(({ long }) => long).filter((name) => name.endsWith('password'))).toEqual([]);
});
