import { Admin, IncompleteListError } from '@tailrace/admin';
import { type ClientFlags, clientOptionsOf } from '../security/client-options.js';

export interface AdminFlags extends ClientFlags {
  admin?: string[];
  json?: boolean;
}

export async function withAdmin<T>(flags: AdminFlags, use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new Admin({ ...clientOptionsOf(flags), admin: flags.admin });
  try {
    return await use(admin);
  } finally {
    await admin.close();
  }
}

/** As much of a list as could be had, with the error that says why the rest could not. */
export async function reachable<Item>(
  list: Promise<Item[]>,
): Promise<{ found: readonly Item[]; error?: Error }> {
  try {
    return { found: await list };
  } catch (error) {
    if (error instanceof IncompleteListError) return { found: error.found, error };
    throw error;
  }
}
