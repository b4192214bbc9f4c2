import { X509Certificate } from 'node:crypto';
import { resolve } from 'node:path';
import { issueCertificate } from '@tailrace/certificates';
import { checkUserName } from '@tailrace/security';
import { UsageError } from '../failure.js';
import { writeConsoleFiles } from '../security/console-files.js';
import {
  AUTHORITY,
  CONSOLE_FOLDER,
  SERVICE,
  SERVICE_FOLDER,
  SecurityFolder,
} from '../security/security-folder.js';
import { hostsOf, nameOf } from '../security/service-certificate.js';
import { print } from '../terminal/output.js';
import { shellWord, TAILRACE } from '../terminal/shell.js';

export interface IssueFlags {
  service?: boolean;
  hosts?: string[];
  days: number;
}

export async function issue(path: string, user: string | undefined, flags: IssueFlags): Promise<void> {
  const { service = false, days } = flags;
  if (service === (user !== undefined)) throw new UsageError("Give either a user's name, or --service.");
  if (flags.hosts && !service) throw new UsageError('--hosts needs --service.');
  const folder = new SecurityFolder(resolve(path));
  const authority = await folder.readPair(AUTHORITY);
  const current = new X509Certificate(await folder.read(`${SERVICE}.crt`));
  const serviceName = nameOf(current) ?? '';

  if (user === undefined) {
    const hosts = [...new Set([...hostsOf(current), ...(flags.hosts ?? [])])];
    await folder.writePair(SERVICE, await issueCertificate(authority, { name: serviceName, hosts, days }));
    await writeConsoleFiles(folder, authority, { hosts, days });
    return print(`Renewed ${folder.at(`${SERVICE}.crt`)}. It lasts ${days} days, and covers ${hosts.join(', ')}.
Copy ${SERVICE_FOLDER}/ to every service's machine, and ${CONSOLE_FOLDER}/ to the console's. Running services take it up by themselves.`);
  }

  checkUserName(user, serviceName);
  const pair = `users/${user}`;
  await folder.writePair(pair, await issueCertificate(authority, { name: user, days }));
  const at = (name: string) => shellWord(folder.at(name));
  return print(`Made a certificate that lasts ${days} days. It signs in as ${user} while the cluster has that user:

  ${TAILRACE} topic list --tls-ca ${at(`${AUTHORITY}.crt`)} \\
    --tls-cert ${at(`${pair}.crt`)} --tls-key ${at(`${pair}.key`)}`);
}
