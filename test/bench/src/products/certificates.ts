import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { DEFAULT_SERVICE_NAME } from '@tailrace/security';
import type { Lab } from '../harness/lab.js';

export const USER = 'bench';

/** Paths of files. Those of the two sides each hold a key and its certificate, as Kafka wants them. */
export interface Certificates {
  readonly authority: string;
  readonly server: string;
  readonly client: string;
  /** Tailrace's first user needs one, though it signs in by its certificate. */
  readonly password: string;
}

export async function writeCertificates(lab: Lab): Promise<Certificates> {
  const folder = await mkdtemp(join(lab.folder, 'tls-'));
  const write = async (name: string, content: string) => {
    await writeFile(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const authority = await createAuthority('Benchmark');
  const issue = async (name: string, hosts: string[]) => {
    const { key, cert } = await issueCertificate(authority, { name, hosts, days: 1 });
    return write(name, key + cert);
  };
  return {
    authority: await write('authority', authority.cert),
    server: await issue(DEFAULT_SERVICE_NAME, ['127.0.0.1', 'localhost']),
    client: await issue(USER, []),
    password: await write('password', crypto.randomUUID()),
  };
}
