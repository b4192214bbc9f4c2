import { mkdir, open, readFile, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CertifiedKey } from '@tailrace/certificates';
import { hasCode, TailraceError } from '@tailrace/errors';
import { nodeDisk } from '@tailrace/platform/node';

/** Paths within the folder. A certificate and its key are such a path with `.crt` and `.key`. */
export const AUTHORITY = 'ca';
export const SERVICE_FOLDER = 'service';
export const SERVICE = `${SERVICE_FOLDER}/service`;
export const SERVICE_AUTHORITY = `${SERVICE_FOLDER}/ca.crt`;
export const CONSOLE_FOLDER = 'console';
export const CONSOLE = `${CONSOLE_FOLDER}/console`;

export const Mode = { owner: 0o600, everyone: 0o644 } as const;

/** What `tailrace security init` makes. Only its owner can enter it. */
export class SecurityFolder {
  constructor(readonly path: string) {}

  at(name: string): string {
    return join(this.path, name);
  }

  async readPair(name: string): Promise<CertifiedKey> {
    return { cert: await this.read(`${name}.crt`), key: await this.read(`${name}.key`) };
  }

  async read(name: string): Promise<string> {
    return readFile(this.at(name), 'utf8').catch((error) => {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `${this.at(name)} is missing. Give the folder that "tailrace security init" made.`,
      );
    });
  }

  /** A running service reads these, so both are whole before either takes its place. */
  writePair(name: string, { cert, key }: CertifiedKey, keyMode: number = Mode.owner): Promise<void> {
    return this.#replace([
      { name: `${name}.key`, text: key, mode: keyMode },
      { name: `${name}.crt`, text: cert, mode: Mode.everyone },
    ]);
  }

  write(name: string, text: string, mode: number = Mode.owner): Promise<void> {
    return this.#replace([{ name, text, mode }]);
  }

  /** A file that is replaced keeps its mode and owner, which are what let a service read it. */
  async #replace(files: { name: string; text: string; mode: number }[]): Promise<void> {
    const paths = files.map(({ name }) => this.at(name));
    const parent = dirname(paths[0] as string);
    await mkdir(parent, { recursive: true, mode: 0o700 });
    for (const { name, text, mode } of files) {
      const earlier = await stat(this.at(name)).catch(() => undefined);
      const file = await open(this.at(`${name}.new`), 'w', Mode.owner);
      try {
        if (earlier) await file.chown(earlier.uid, earlier.gid);
        await file.chmod(earlier?.mode ?? mode);
        await file.writeFile(text);
        await file.sync();
      } finally {
        await file.close();
      }
    }
    await Promise.all(paths.map((path) => rename(`${path}.new`, path)));
    await nodeDisk.syncFolder(parent);
  }
}
