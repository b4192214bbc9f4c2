import { Admin } from '@tailrace/admin';
import { type ClientFlags, clientOptionsOf } from '../security/client-options.js';
import { formatAge } from '../terminal/format.js';
import { withProgress } from '../terminal/progress.js';

const PATIENCE_MS = 1000;

export interface AdminFlags extends ClientFlags {
  admin?: string[];
  json?: boolean;
}

/** Says on a terminal that it is waiting, unless `use` shows progress of its own. */
export function withAdmin<T>(flags: AdminFlags, use: (admin: Admin) => Promise<T>): Promise<T> {
  const waiting = (elapsedMs: number) =>
    elapsedMs < PATIENCE_MS
      ? ''
      : `Waiting for the cluster at ${flags.admin ?? flags.brokers}: ${formatAge(elapsedMs)}`;
  return withProgress(waiting, () => withSilentAdmin(flags, use));
}

export async function withSilentAdmin<T>(flags: AdminFlags, use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new Admin({ ...clientOptionsOf(flags), admin: flags.admin });
  try {
    return await use(admin);
  } finally {
    await admin.close();
  }
}
