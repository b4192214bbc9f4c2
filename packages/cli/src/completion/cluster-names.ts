import { homedir } from 'node:os';
import type { Option } from 'commander';
import { type AdminFlags, withSilentAdmin } from '../commands/with-admin.js';
import type { NameKind } from './candidates.js';
import type { Cursor } from './cursor.js';

/** The user's shell is frozen meanwhile. */
const TIMEOUT_MS = 1500;

/** Asks the cluster that the command would use. */
export async function clusterNames(kind: NameKind, { command, given }: Cursor): Promise<string[]> {
  for (const option of command.options) {
    const text = given.get(option) ?? (option.envVar && process.env[option.envVar]);
    if (text) command.setOptionValue(option.attributeName(), parsed(option, text));
  }
  const flags = command.opts<AdminFlags>();
  if (!flags.brokers) return [];

  const options = { signal: AbortSignal.timeout(TIMEOUT_MS) };
  const listed = await withSilentAdmin<{ name: string }[]>(flags, (admin) =>
    kind === 'topic' ? admin.listTopics(options) : admin.listGroups(options),
  );
  return listed.map(({ name }) => name);
}

/** The shell has not yet expanded a `~`. */
function parsed({ parseArg }: Option, text: string | true): unknown {
  if (text === true || !parseArg) return true;
  return parseArg(text.startsWith('~/') ? homedir() + text.slice(1) : text, undefined);
}
