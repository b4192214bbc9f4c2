import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LAUNCHER } from '../../support/processes.js';
import type { Lab } from './lab.js';

/** An authority, the services' certificate and a first user, made by the commands that an operator runs. */
export async function makeSecurity(lab: Lab) {
  const folder = join(lab.folder, 'security');
  const at = (name: string) => join(folder, name);
  const run = (action: string, ...args: string[]) =>
    lab.run({ name: action, command: [process.execPath, LAUNCHER, 'security', action, folder, ...args] });
  await run('init');
  const [caFile, passwordFile] = [at('ca.crt'), at('admin.password')];
  const auth = { user: 'admin', password: (await readFile(passwordFile, 'utf8')).trim() };
  return {
    client: { tls: { caFile }, auth },
    serviceFlags: {
      'tls-ca': caFile,
      'tls-cert': at('service/service.crt'),
      'tls-key': at('service/service.key'),
    },
    firstUserFlags: { 'first-user': auth.user, 'first-password-file': passwordFile },

    /** A user's certificate. Java takes it from one file with its key. */
    async issue(user: string) {
      await run('issue', user);
      const [certFile, keyFile, pairFile] = ['crt', 'key', 'pem'].map((end) => at(`users/${user}.${end}`));
      await writeFile(pairFile, [await readFile(keyFile), await readFile(certFile)]);
      return { certFile, keyFile, pairFile };
    },
  };
}
