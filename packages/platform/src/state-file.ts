import { dirname } from 'node:path';
import { hasCode, messageOf, TailraceError, unknownFormat } from '@tailrace/errors';
import { crc32c } from '@tailrace/records/checksum';
import type { Disk, DiskFile, OpenMode } from './disk.js';

/**
 * A small file that is replaced whole. It is one line, `tailrace <kind> <version> <CRC-32C of the rest, in hex>`,
 * followed by JSON.
 */
export interface StateFormat {
  readonly kind: string;
  readonly version: number;
  /** Whether JSON that was read is what its reader takes it for. */
  readonly hasShape?: (state: unknown) => boolean;
}

export async function withFile<T>(
  disk: Disk,
  path: string,
  mode: OpenMode,
  use: (file: DiskFile) => Promise<T>,
): Promise<T> {
  const file = await disk.open(path, mode);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Reports any failure of a sync as `DISK_FAILED`, so that nobody takes it for a full disk and tries again. */
export async function mustSync(path: string, sync: Promise<void>): Promise<void> {
  try {
    await sync;
  } catch (cause) {
    throw new TailraceError('DISK_FAILED', `Syncing ${path} failed: ${messageOf(cause)}`, { cause });
  }
}

/** Makes a folder and its missing parents, durably. */
export async function makeDurableFolder(disk: Disk, path: string): Promise<void> {
  const parent = dirname(path);
  if (parent === path) return;
  if ((await disk.sizeOf(parent)) === undefined) await makeDurableFolder(disk, parent);
  await disk.makeFolder(path);
  await mustSync(parent, disk.syncFolder(parent));
}

/** After a crash the file holds either its old content or the new, whole. */
export async function writeStateFile(
  disk: Disk,
  path: string,
  format: StateFormat,
  state: unknown,
): Promise<void> {
  const body = Buffer.from(`${JSON.stringify(state)}\n`);
  const temporary = `${path}.tmp`;
  await disk.remove(temporary);
  await withFile(disk, temporary, 'write', async (file) => {
    await file.write([Buffer.from(`${firstLine(format, body)}\n`), body], 0);
    await mustSync(temporary, file.sync());
  });
  await disk.rename(temporary, path);
  await mustSync(dirname(path), disk.syncFolder(dirname(path)));
}

/** Undefined when there is no such file. The checksum and `hasShape` vouch for the type `T`. */
export async function readStateFile<T>(
  disk: Disk,
  path: string,
  format: StateFormat,
): Promise<T | undefined> {
  let content: Buffer;
  try {
    content = await withFile(disk, path, 'read', async (file) => {
      const bytes = Buffer.alloc(await file.size());
      await file.read(bytes, 0);
      return bytes;
    });
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }

  const body = content.subarray(content.indexOf('\n') + 1);
  const line = content.toString('latin1', 0, content.length - body.length - 1);
  const version = Number(line.split(' ')[2]);
  if (!(version >= format.version) || line !== firstLine({ ...format, version }, body))
    throw new TailraceError('CORRUPT_DATA', `${path} is damaged: its checksum does not match its content.`);
  if (version > format.version) throw unknownFormat(path, version, format.version);
  return parseStored(body, path, format.hasShape);
}

function firstLine({ kind, version }: StateFormat, body: Buffer): string {
  return `tailrace ${kind} ${version} ${crc32c(body).toString(16).padStart(8, '0')}`;
}

/** Reads JSON whose checksum holds. Fails with `CORRUPT_DATA`, naming `subject`. */
export function parseStored<T>(bytes: Buffer, subject: string, hasShape: StateFormat['hasShape']): T {
  let cause: unknown;
  try {
    const state = JSON.parse(bytes.toString());
    if (!hasShape || hasShape(state)) return state;
  } catch (error) {
    cause = error;
  }
  throw new TailraceError('CORRUPT_DATA', `${subject} is damaged: its content is not what Tailrace writes.`, {
    cause,
  });
}
