import type { Command, Option } from 'commander';
import { PASSWORD_VARIABLE } from './environment.js';
import * as flags from './flags.js';
import { parseStartPosition } from './start-position.js';

const { flag, integer } = flags;
const MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512', 'PLAIN'];

export const brokers = flag(
  '--brokers <host:port,…>',
  'brokers to learn the cluster from',
  flags.addresses,
).default([flags.DEFAULT_BROKER], flags.DEFAULT_BROKER);
export const admin = flag(
  '--admin <host:port,…>',
  'the admin API (default: where the brokers say)',
  flags.addresses,
);
/** What every client command takes. `clientOptionsOf` reads them. */
export const signIn = flags.inGroup('Signing in:', [
  flag('--tls', "connect by TLS, trusting the system's authorities"),
  flag('--tls-ca <file>', 'connect by TLS, trusting these authorities'),
  flag('--tls-cert <file>', 'a certificate to sign in with'),
  flag('--tls-key <file>', 'its key'),
  flag('--user <name>', 'a user to sign in as'),
  flag('--password-file <file>', `that user's password, unless ${PASSWORD_VARIABLE} holds it`),
  flag(
    '--mechanism <name>',
    `${MECHANISMS.join(', ')} (default: ${MECHANISMS[0]})`,
    flags.offering(MECHANISMS, (text) => flags.oneOf(MECHANISMS)(text.toUpperCase())),
  ),
  flag('--client-id <id>', 'a name for this client, which quotas can go by'),
]);
export const json = flag('--json', 'print JSON');
/** What every command that uses the admin API takes. */
export const adminClient = [json, brokers, admin, ...signIn];
export const detach = flag('--detach', 'start the moves, and do not wait for them');
export const position = (name: string) =>
  flag(
    `${name} <position>`,
    'earliest, latest, an offset, a time (2025-06-01T12:00Z) or an age (15m)',
    flags.offering(['earliest', 'latest'], (text) => parseStartPosition(text, Date.now())),
  );

/** Arguments are read by their names. Any other is text. */
const ARGUMENTS: Record<string, flags.Parser<unknown>> = {
  partition: integer(0),
  broker: flags.brokerId,
  'broker,…': (text) => flags.list(text).map(flags.brokerId),
};

export function command(parent: Command, syntax: string, description: string, options: Option[]): Command {
  const added = parent.command(syntax).description(description);
  for (const option of options) added.addOption(option);
  for (const argument of added.registeredArguments)
    argument.argParser(flags.reader(ARGUMENTS[argument.name()]));
  return added;
}
