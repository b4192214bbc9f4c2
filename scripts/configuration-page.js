// The text of docs/configuration.md, from the command's flags and the table of topic settings.
import { buildProgram } from '../packages/cli/dist/syntax/program.js';
import { admin, brokers, signIn } from '../packages/cli/dist/syntax/shared.js';
import { TOPIC_SETTINGS } from '../packages/rpc/dist/setting-table.js';

/**
 * @typedef {ReturnType<typeof buildProgram>} Command
 * @typedef {Command['options'][number]} Option
 */

/** @type {Record<string, Record<string, number>>} By the last word of a setting's name, largest first. */
const UNITS = {
  ms: { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 },
  bytes: { GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10 },
};

const FLAG_COLUMNS = ['Flag', 'Variable', 'Default', 'Meaning'];

export function configurationPage() {
  return `<!-- Made by "npm run docs:configuration". Edit scripts/configuration-page.js, the flags or the settings. -->

# Configuration

There is no configuration file. Services and commands take flags or variables, and each topic has its [settings](#topic-settings).
The [producer](producer.md) and the [consumer](consumer.md) have options of their own.

- A flag wins over its variable. An empty variable counts as unset, and a switch's is \`true\` or \`false\`.
- An unknown flag or setting is refused. An unknown \`TAILRACE_\` variable is warned of.
- Sizes take \`KiB\`, \`MiB\`, \`GiB\` and \`TiB\` (powers of 1024) or \`kB\`, \`MB\`, \`GB\` and \`TB\` (powers of 1000).
- Durations take one of \`ms\`, \`s\`, \`m\`, \`h\`, \`d\`, \`w\` and \`y\`.

## Services

[Operations](operations.md), [security](security.md) and [limits](limits.md) say when to use these. The command sizes libuv's
thread pool at 16 threads a core, from 32 to 256; \`UV_THREADPOOL_SIZE\` overrides that.

${serviceSections().join('\n\n')}

## Client commands

Every command that connects to a cluster takes these, and those that manage it take \`--admin\`. \`--help\` lists a command's
own flags, which have variables too. \`TAILRACE_PASSWORD\` has no flag, since other users of a machine can see a command's
arguments. In a password's file, a byte-order mark and a last LF or CRLF are no part of the password.

${table(FLAG_COLUMNS, [brokers, admin, ...signIn].map(flagRow))}

## Topic settings

Give them to [\`topic create\` and \`topic alter\`](cli.md#topic), the [Admin client](admin.md) or Kafka's tools.
[Storage](storage.md) explains retention and compaction. Sizes and durations are stored and shown as plain bytes and
milliseconds. Where there is no upper bound, they go up to 9223372036854775807, which Kafka's tools write for "never".

${table(['Setting', 'Default', 'Values', 'Meaning'], settingsWith('applied').map(appliedRow))}

These settings of Kafka take only the value that describes what Tailrace does:

${table(
  ['Setting', 'Value', 'Because'],
  settingsWith('fixed').map(([name, { defaultValue, reason }]) => [
    code(name),
    defaultValue ? code(defaultValue) : 'empty',
    reason,
  ]),
)}

These are checked, stored and shown, and have no meaning here:

${table(['Settings', 'Because'], inertRows())}
`;
}

/** A section for each service's own flags, then one for each heading that their help shares. */
function serviceSections() {
  const services = buildProgram('0').commands.filter(({ options }) =>
    options.some(({ long }) => long === '--log-level'),
  );
  const own = services.map((service) => {
    const rows = service.options.filter((option) => !option.helpGroupHeading).map(flagRow);
    return `### ${service.name()}\n\n${table(FLAG_COLUMNS, rows)}`;
  });

  const grouped = [...new Set(services.flatMap(({ options }) => options))].filter(
    (option) => option.helpGroupHeading,
  );
  const shared = [...new Set(grouped.map((option) => option.helpGroupHeading))].map((title) => {
    const rows = grouped
      .filter((option) => option.helpGroupHeading === title)
      .map((option) => [
        ...flagRow(option),
        services.flatMap((service) => (service.options.includes(option) ? service.name() : [])).join(', '),
      ]);
    return `### ${title?.replace(/:$/, '')}\n\n${table([...FLAG_COLUMNS, 'Taken by'], rows)}`;
  });
  return [...own, ...shared];
}

/**
 * A default that is decided later than the flag is read stands in its description.
 * @param {Option} option
 */
function flagRow(option) {
  const [meaning = '', described] = option.description.split(/ \(default: (.*)\)$/);
  const value = option.defaultValueDescription ?? option.defaultValue;
  const unset = option.mandatory ? 'required' : option.isBoolean() ? 'off' : 'none';
  const fallback = value === undefined ? prose(described ?? unset) : code(value);
  return [code(option.flags), code(option.envVar), fallback, prose(meaning)];
}

/** @param {string} effect */
function settingsWith(effect) {
  return [...TOPIC_SETTINGS].filter(([, setting]) => setting.effect === effect);
}

/** @param {ReturnType<typeof settingsWith>[number]} entry */
function appliedRow([name, { defaultValue, reduce, meaning }]) {
  const units = Object.entries(UNITS[name.split('.').at(-1) ?? ''] ?? {});
  const amount = Number(defaultValue);
  const [unit, size = 1] = units.find(([, each]) => amount > 0 && amount % each === 0) ?? [];
  const shown = unit ? `${amount / size}${unit}` : defaultValue;
  return [code(name), shown === undefined ? 'by replica count' : code(shown), reduce.range, meaning];
}

function inertRows() {
  const inert = settingsWith('inert');
  return [...new Set(inert.map(([, { reason }]) => reason))].map((reason) => [
    inert.flatMap(([name, setting]) => (setting.reason === reason ? code(name) : [])).join(', '),
    reason,
  ]);
}

/**
 * @param {string[]} heading
 * @param {(string | undefined)[][]} rows
 */
function table(heading, rows) {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** @param {unknown} text */
function code(text) {
  return `\`${text}\``;
}

/** @param {string} text */
function prose(text) {
  return text.replace(/--[a-z-]+|TAILRACE_\w+/g, code);
}
