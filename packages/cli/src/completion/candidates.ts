import { TOPIC_SETTINGS } from '@tailrace/rpc';
import { type Argument, type Command, Option } from 'commander';
import { choicesOf } from '../syntax/flags.js';
import { type Cursor, locate } from './cursor.js';

export type NameKind = 'topic' | 'group';
export type NameSource = (kind: NameKind, cursor: Cursor) => Promise<string[]>;

/** A group's name can be any text. Those that a shell would act on are not offered. */
const PLAIN_WORD = /^[\w@%+:,./-]+$/;

/** The lines that the shells' scripts read. The last of the words is the one at the cursor. */
export async function candidates(program: Command, words: string[], namesOf: NameSource): Promise<string[]> {
  const word = words.at(-1) ?? '';
  const cursor = locate(program, words.slice(0, -1), word);
  const { command, target, prefix } = cursor;
  const kind = target && kindOf(target, command);
  if (kind === 'file' || kind === 'dir') return ['files'];

  let found: string[];
  if (!target) found = namesIn(command, word);
  else if (kind === 'topic' || kind === 'group')
    found = (await namesOf(kind, cursor)).filter((name) => PLAIN_WORD.test(name));
  else if (kind === 'key') found = settingNames();
  else if (kind === 'key=value') found = settingNames().map((name) => `${name}=`);
  else found = [...choicesOf(target)];
  return ['words', ...found.map((each) => prefix + each).filter((each) => each.startsWith(word))];
}

/** What a value is, by its placeholder. A `<name>` is that of a topic in `--source-topic` and in `topic describe`. */
function kindOf(target: Option | Argument, command: Command): string | undefined {
  if (target instanceof Option) {
    const placeholder = /<(.*)>/.exec(target.flags)?.[1];
    return placeholder === 'name' ? target.name().split('-').at(-1) : placeholder;
  }
  if (target.name() !== 'name') return target.name();
  return command.name() === 'create' ? undefined : command.parent?.name();
}

/** The commands in a command, or else its flags, each with its description. */
function namesIn(command: Command, word: string): string[] {
  const help = command.createHelp();
  return command.commands.length > 0 && !word.startsWith('-')
    ? help.visibleCommands(command).map((each) => `${each.name()}\t${each.description()}`)
    : help.visibleOptions(command).map(({ long, description }) => `${long}\t${description}`);
}

function settingNames(): string[] {
  return [...TOPIC_SETTINGS].flatMap(([name, { effect }]) => (effect === 'applied' ? name : []));
}
