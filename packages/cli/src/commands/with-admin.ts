import { Admin } from '@tailrace/admin';

export interface AdminFlags {
  brokers: string[];
  admin?: string[];
  json?: boolean;
}

export async function withAdmin<T>(flags: AdminFlags, use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new Admin({ brokers: flags.brokers, admin: flags.admin });
  try {
    return await use(admin);
  } finally {
    await admin.close();
  }
}
