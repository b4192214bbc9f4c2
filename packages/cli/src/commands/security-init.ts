import { randomBytes } from 'node:crypto';
import { chmod, mkdir, readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { TailraceError } from '@tailrace/errors';
import { checkUserName } from '@tailrace/security';
import { DEFAULT_SERVICE_NAME } from '@tailrace/security/service';
import { COMPOSE_HOSTS, COMPOSE_VARIABLES, writeComposeFiles } from '../security/compose-files.js';
import { writeConsoleFiles } from '../security/console-files.js';
import { randomPassword } from '../security/random-password.js';
import {
  AUTHORITY,
  Mode,
  SERVICE,
  SERVICE_AUTHORITY,
  SERVICE_FOLDER,
  SecurityFolder,
} from '../security/security-folder.js';
import { DEFAULT_ADMIN_PORT, DEFAULT_PORT } from '../syntax/flags.js';
import { print } from '../terminal/output.js';
import { shellWord, TAILRACE } from '../terminal/shell.js';

/** Health checks and `dev` connect to these. */
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const CLIENT_VARIABLES = 'client.env';

export interface InitFlags {
  hosts?: string[];
  user: string;
  compose?: boolean;
  serviceName: string;
  days: number;
}

export async function init(path: string, flags: InitFlags): Promise<void> {
  const { user, serviceName, days, compose } = flags;
  checkUserName(user, serviceName);
  const folder = await claim(resolve(path));
  const hosts = [...new Set([...(flags.hosts ?? []), ...(compose ? COMPOSE_HOSTS : []), ...LOOPBACK])];
  const password = randomPassword();
  // With a name of its own, so that two authorities can be trusted side by side.
  const authority = await createAuthority(`Tailrace authority ${randomBytes(4).toString('hex')}`);

  await folder.write('.gitignore', '*\n');
  await folder.writePair(AUTHORITY, authority);
  await folder.write(SERVICE_AUTHORITY, authority.cert, Mode.everyone);
  await folder.writePair(SERVICE, await issueCertificate(authority, { name: serviceName, hosts, days }));
  await writeConsoleFiles(folder, authority, { hosts, days });
  await folder.write(passwordOf(user), `${password}\n`);
  await folder.write(CLIENT_VARIABLES, clientVariables(folder, user));
  if (compose) await writeComposeFiles(folder, { user, password, serviceName });
  await print(nextSteps(folder, hosts, flags));
}

async function claim(path: string): Promise<SecurityFolder> {
  await mkdir(path, { recursive: true });
  if ((await readdir(path)).length > 0) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${path} is not empty, and nothing in it was changed. Give a new folder, or renew with "tailrace security issue".`,
    );
  }
  await chmod(path, 0o700);
  return new SecurityFolder(path);
}

function passwordOf(user: string): string {
  return `${user}.password`;
}

function clientVariables(folder: SecurityFolder, user: string): string {
  return `export TAILRACE_TLS_CA=${shellWord(folder.at(`${AUTHORITY}.crt`))}
export TAILRACE_USER=${shellWord(user)}
export TAILRACE_PASSWORD_FILE=${shellWord(folder.at(passwordOf(user)))}
`;
}

function nextSteps(folder: SecurityFolder, hosts: string[], flags: InitFlags): string {
  const at = (name: string) => shellWord(folder.at(name));
  const isRemote = flags.hosts && !flags.compose;
  return `Made ${folder.path}. Its certificate lasts ${flags.days} days, and covers ${hosts.join(', ')}.
Keep ${AUTHORITY}.key to yourself: whoever has it, or ${SERVICE}.key, can do anything in the cluster.

${startSteps(at, flags)}

Then use it as ${flags.user}, in another terminal:

  . ${at(CLIENT_VARIABLES)}${isRemote ? `\n  export TAILRACE_BROKERS=BROKER:${DEFAULT_PORT}` : ''}
  ${TAILRACE} topic create greetings
  echo hello | ${TAILRACE} produce greetings
  ${TAILRACE} consume greetings --until-end`;
}

function startSteps(at: (name: string) => string, { hosts, user, compose, serviceName }: InitFlags): string {
  if (compose) {
    return `Start the cluster, from a clone of Tailrace:

  docker compose --env-file ${at(COMPOSE_VARIABLES)} -f deploy/compose.yaml -f deploy/compose.secure.yaml up --build --wait`;
  }
  const tls = [
    `--tls-ca ${at(SERVICE_AUTHORITY)}`,
    `--tls-cert ${at(`${SERVICE}.crt`)}`,
    `--tls-key ${at(`${SERVICE}.key`)}`,
    ...(serviceName === DEFAULT_SERVICE_NAME ? [] : [`--service-name ${shellWord(serviceName)}`]),
  ];
  const first = `--first-user ${shellWord(user)} --first-password-file ${at(passwordOf(user))}`;
  const run = (...parts: string[]) => `  ${TAILRACE} ${parts.join(' \\\n    ')}`;
  if (!hosts) return `Start a cluster on this machine:\n\n${run('dev', ...tls, first)}`;

  const listen = '--host 0.0.0.0 --advertise HOST';
  return `Copy ${SERVICE_FOLDER}/ to every service's machine, and ${passwordOf(user)} to the controllers'. Start each, with its own HOST:

${run(`controller --etcd URL ${listen}`, ...tls, first)}

${run(`broker --id N --controllers CONTROLLER:${DEFAULT_ADMIN_PORT} --data DIR ${listen}`, ...tls)}`;
}
