import type { Argument, Command, Option } from 'commander';

/** What the words before the cursor come to. */
export interface Cursor {
  readonly command: Command;
  /** The text of each flag that has been given one. */
  readonly given: ReadonlyMap<Option, string>;
  /** What the word at the cursor gives a value to. */
  readonly target: Option | Argument | undefined;
  /** The start of that word that is no part of the value, as in `--from=`. */
  readonly prefix: string;
}

/** Commander parses only whole command lines, and this one is still being typed. */
export function locate(program: Command, before: readonly string[], word: string): Cursor {
  let command = program;
  let awaitingValue: Option | undefined;
  let argumentCount = 0;
  const given = new Map<Option, string>();

  for (const each of before) {
    if (awaitingValue) {
      given.set(awaitingValue, each);
      awaitingValue = undefined;
    } else if (each.startsWith('--')) {
      const { option, value } = readFlag(command, each);
      if (value === undefined) awaitingValue = option;
      else if (option) given.set(option, value);
    } else if (command.commands.length > 0) {
      command = command.commands.find((child) => child.name() === each) ?? command;
    } else {
      argumentCount++;
    }
  }

  if (awaitingValue || !word.startsWith('-')) {
    const target = awaitingValue ?? command.registeredArguments[argumentCount];
    return { command, given, target, prefix: '' };
  }
  const { option, value } = readFlag(command, word);
  const target = value === undefined ? undefined : option;
  return { command, given, target, prefix: target ? `${target.long}=` : '' };
}

/** A switch has no `option` here, since it takes no value. */
function readFlag(command: Command, word: string): { option: Option | undefined; value: string | undefined } {
  const [name, value] = word.split(/=(.*)/s);
  return { option: command.options.find(({ long, required }) => required && long === name), value };
}
