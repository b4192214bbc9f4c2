import type { Argument, Command, Option } from 'commander';

/** What the words before the cursor come to. */
export interface Cursor {
  readonly command: Command;
  /** The flags so far, each with its text, or `true` for a switch. */
  readonly given: ReadonlyMap<Option, string | true>;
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
  const given = new Map<Option, string | true>();

  for (const each of before) {
    if (awaitingValue) {
      given.set(awaitingValue, each);
      awaitingValue = undefined;
    } else if (each.startsWith('--')) {
      const { option, value } = readFlag(command, each);
      if (option?.required && value === undefined) awaitingValue = option;
      else if (option) given.set(option, value ?? true);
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
  const target = option?.required && value !== undefined ? option : undefined;
  return { command, given, target, prefix: target ? `${target.long}=` : '' };
}

function readFlag(command: Command, word: string): { option: Option | undefined; value: string | undefined } {
  const [name, value] = word.split(/=(.*)/s);
  return { option: command.options.find(({ long }) => long === name), value };
}
