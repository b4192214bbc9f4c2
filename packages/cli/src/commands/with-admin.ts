import { Admin } from '@tailrace/admin';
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
