import { type CertifiedKey, issueCertificate } from '@tailrace/certificates';
import { CONSOLE, CONSOLE_FOLDER, Mode, type SecurityFolder } from './security-folder.js';

/** The console is not given the services' certificate, which may do everything. No user can have this one's name. */
export async function writeConsoleFiles(
  folder: SecurityFolder,
  authority: CertifiedKey,
  terms: { hosts: readonly string[]; days: number },
): Promise<void> {
  await folder.write(`${CONSOLE_FOLDER}/ca.crt`, authority.cert, Mode.everyone);
  await folder.writePair(CONSOLE, await issueCertificate(authority, { name: 'Tailrace console', ...terms }));
}
