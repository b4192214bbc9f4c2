import { text } from 'node:stream/consumers';
import { readPassword } from '@tailrace/connection';
import { messageOf, TailraceError } from '@tailrace/errors';
import { quote } from '@tailrace/rpc';
import { UsageError } from '../failure.js';
import { randomPassword } from '../security/random-password.js';
import { formatCount, formatTable } from '../terminal/format.js';
import { jsonText, note, OutputClosed, print, printJson, writeLines } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface PasswordFlags extends AdminFlags {
  newPasswordFile?: string;
  certificateOnly?: boolean;
}

export async function create(name: string, flags: PasswordFlags & { ifNotExists?: boolean }): Promise<void> {
  const { password, generated } = await passwordOf(flags);
  const user = await withAdmin(flags, (admin) =>
    admin.createUser({ name, password, ifNotExists: flags.ifNotExists }),
  );
  const news = user.created
    ? `Created the user ${quote(name)}. "tailrace acl add" gives it rights.`
    : `The user ${quote(name)} exists already, so nothing changed.`;
  await report(user, news, user.created ? generated : undefined, flags);
}

export async function changePassword(name: string, flags: PasswordFlags): Promise<void> {
  const { password, generated } = await passwordOf(flags);
  const user = await withAdmin(flags, (admin) => admin.alterUser(name, { password }));
  const news = `${password === null ? 'Removed' : 'Changed'} the password of ${quote(name)}.`;
  await report(user, news, generated, flags);
}

export async function list(flags: AdminFlags): Promise<void> {
  const users = await withAdmin(flags, (admin) => admin.listUsers());
  if (flags.json) return printJson(users);
  if (users.length === 0) return note('There are no users.');
  await print(
    formatTable([
      ['USER', 'PASSWORD FOR'],
      ...users.map(({ name, mechanisms }) => [name, mechanisms.join(', ') || '-']),
    ]),
  );
}

export async function remove(name: string, flags: AdminFlags): Promise<void> {
  const outcome = await withAdmin(flags, (admin) => admin.deleteUser(name));
  if (flags.json) return printJson(outcome);
  const [acls, quotas] = [
    formatCount(outcome.removedAclCount, 'ACL'),
    formatCount(outcome.removedQuotaCount, 'quota'),
  ];
  note(`Deleted the user ${quote(name)}, with ${acls} and ${quotas}.`);
}

async function passwordOf({
  newPasswordFile: file,
  certificateOnly,
}: PasswordFlags): Promise<{ password: string | null; generated?: string }> {
  if (certificateOnly) return { password: null };
  if (file === '-' && process.stdin.isTTY)
    throw new UsageError('A terminal would show the password as it is typed. Pipe it in, or give a file.');
  if (file === '-') return { password: (await text(process.stdin)).replace(/\r?\n$/, '') };
  if (file !== undefined) return { password: readPassword(file, '--new-password-file') };
  const generated = randomPassword();
  return { password: generated, generated };
}

/** A generated password is all of standard output, which can so go straight to a file. */
async function report(
  user: object,
  news: string,
  password: string | undefined,
  { json }: AdminFlags,
): Promise<void> {
  if (password === undefined) return json ? printJson(user) : note(news);
  if (!json) note(`${news} The password is shown only this once.`);
  await writeLines(json ? jsonText({ ...user, password }) : password).catch((error) => {
    const reason = error instanceof OutputClosed ? 'nothing reads the output' : messageOf(error);
    throw new TailraceError(
      'CLOSED',
      `The new password is set, but could not be shown: ${reason}. "tailrace user passwd" makes another.`,
    );
  });
}
