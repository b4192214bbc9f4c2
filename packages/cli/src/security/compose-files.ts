import { chmod } from 'node:fs/promises';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import {
  CONSOLE,
  CONSOLE_FOLDER,
  Mode,
  SERVICE,
  SERVICE_FOLDER,
  type SecurityFolder,
} from './security-folder.js';

/** The services of deploy/compose.yaml. */
export const COMPOSE_HOSTS = ['controller-1', 'controller-2', 'broker-1', 'broker-2', 'broker-3'];
export const COMPOSE_VARIABLES = 'compose.env';

/** Nothing can renew them, since their authority's key is not kept. */
const ETCD_DAYS = 3650;

/**
 * What deploy/compose.secure.yaml mounts. A container's user is not the host's, so these folders and their files are open
 * to every user. On the host, the folder above them keeps everyone else out.
 */
export async function writeComposeFiles(
  folder: SecurityFolder,
  first: { user: string; password: string; serviceName: string },
): Promise<void> {
  // etcd lets in whatever its authority signed, so that must not be the one that signs for users.
  const authority = await createAuthority('Tailrace etcd authority');
  const issue = (name: string, hosts?: string[]) =>
    issueCertificate(authority, { name, hosts, days: ETCD_DAYS });
  await folder.write('etcd/ca.crt', authority.cert, Mode.everyone);
  await folder.writePair('etcd/etcd', await issue('etcd', ['etcd', '127.0.0.1']), Mode.everyone);
  await folder.write('controller/etcd-ca.crt', authority.cert, Mode.everyone);
  await folder.writePair('controller/etcd-client', await issue('tailrace-controller'), Mode.everyone);
  await folder.write('controller/first.password', `${first.password}\n`, Mode.everyone);
  for (const pair of [SERVICE, CONSOLE]) await chmod(folder.at(`${pair}.key`), Mode.everyone);
  for (const mounted of [SERVICE_FOLDER, CONSOLE_FOLDER, 'controller', 'etcd'])
    await chmod(folder.at(mounted), 0o755);

  const variables = { SECURITY_DIR: folder.path, FIRST_USER: first.user, SERVICE_NAME: first.serviceName };
  const quoted = (value: string) => JSON.stringify(value).replaceAll('$', '\\$');
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${quoted(value)}\n`);
  await folder.write(COMPOSE_VARIABLES, lines.join(''));
}
