import { didYouMean } from '@tailrace/errors';
import type { Command, Option } from 'commander';
import { UsageError } from '../failure.js';
import { note } from '../terminal/output.js';

export const VARIABLE_PREFIX = 'TAILRACE_';
/** It has no flag, since other users of a machine can see a command's arguments. */
export const PASSWORD_VARIABLE = `${VARIABLE_PREFIX}PASSWORD`;

/**
 * Warns of unknown variables. Removes those that are empty and switches that are off, since commander takes any
 * variable that exists as set.
 */
export function checkEnvironment(program: Command, environment: NodeJS.ProcessEnv): void {
  const known = new Map(
    optionsOf(program).flatMap((option) => (option.envVar ? [[option.envVar, option]] : [])),
  );
  for (const [name, value = ''] of Object.entries(environment)) {
    if (!name.startsWith(VARIABLE_PREFIX) || name === PASSWORD_VARIABLE) continue;
    const option = known.get(name);
    if (!option) {
      const suffixes = [...known.keys(), PASSWORD_VARIABLE].map((each) => each.slice(VARIABLE_PREFIX.length));
      const hint = didYouMean(name.slice(VARIABLE_PREFIX.length), suffixes).replace(
        '"',
        `"${VARIABLE_PREFIX}`,
      );
      note(`warning: ${name} is not a variable that tailrace reads.${hint}`);
    } else if (value === '' || (option.isBoolean() && !isOn(name, value))) {
      delete environment[name];
    }
  }
}

function optionsOf(command: Command): Option[] {
  return [...command.options, ...command.commands.flatMap(optionsOf)];
}

function isOn(name: string, value: string): boolean {
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  if (/^(0|false|no|off)$/i.test(value)) return false;
  throw new UsageError(`${name} is ${JSON.stringify(value)}. Set it to true or false.`);
}
