/** How to run this command. Started through npm or npx, it is not on the user's PATH. */
export const TAILRACE = process.env.npm_command ? 'npx tailrace' : 'tailrace';

/** One word of a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
