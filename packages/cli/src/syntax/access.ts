import type { Command, Option } from 'commander';
import * as flags from './flags.js';
import { OPERATIONS } from './resource-operations.js';
import { command, adminClient as shared } from './shared.js';

const { flag } = flags;

export function addAccessCommands(program: Command): void {
  addUserCommands(program.command('user').description('create, list and delete users, and change passwords'));
  addAclCommands(program.command('acl').description('grant, deny and list rights'));
  addQuotaCommands(program.command('quota').description('limit how fast users and clients write and read'));
}

function addUserCommands(user: Command): void {
  const load = () => import('../commands/user.js');
  const password = [
    flag(
      '--new-password-file <file>',
      'the password, or - for standard input (default: a random one, shown once)',
    ),
    flag('--certificate-only', 'no password').conflicts('newPasswordFile'),
  ];

  command(user, 'create <name>', 'create a user, with no rights', [
    ...password,
    flag('--if-not-exists', 'succeed when the user exists'),
    ...shared,
  ]).action(async (name, given) => (await load()).create(name, given));

  command(user, 'list', 'list the users', shared).action(async (given) => (await load()).list(given));

  command(user, 'passwd <name>', "replace a user's password", [...password, ...shared]).action(
    async (name, given) => (await load()).changePassword(name, given),
  );

  command(user, 'delete <name>', 'delete a user, with its ACLs and quotas', shared).action(
    async (name, given) => (await load()).remove(name, given),
  );
}

/** As `TAILRACE_ACL_GROUP`: a variable that is set for `consume` must not end up in a grant. */
function aclFlag<T>(syntax: string, description: string, parse?: flags.Parser<T>): Option {
  const option = flag(syntax, description, parse);
  return option.env(`${option.envVar}`.replace('_', '_ACL_'));
}

function addAclCommands(acl: Command): void {
  const load = () => import('../commands/acl.js');
  const repeated: flags.Parser<string[]> = (text, earlier = []) => [...earlier, text];
  const operations = flags.offering<string[]>(OPERATIONS, (text, earlier = []) => [
    ...earlier,
    ...flags.list(text).map(flags.oneOf(OPERATIONS)),
  ]);
  const resources = [
    aclFlag('--topic <name>', 'a topic, or * for all; repeatable', repeated),
    aclFlag('--group <name>', 'a group, or * for all; repeatable', repeated),
    aclFlag('--transactional-id <id>', 'a transactional id, or * for all; repeatable', repeated),
    aclFlag('--cluster', 'the cluster'),
  ];
  const rights = [
    ...resources,
    aclFlag('--prefix', 'take the names as the starts of names'),
    aclFlag('--producer', 'what it takes to write the topics, in transactions too'),
    aclFlag('--consumer', 'what it takes to read the topics, in the groups too'),
    aclFlag('--operation <name,…>', OPERATIONS.join(', '), operations),
    aclFlag('--deny', 'forbid the operations, whatever else allows them').conflicts(['producer', 'consumer']),
  ];

  command(acl, 'add <user>', 'give rights to a user, or to * for all', [...rights, ...shared]).action(
    async (user, given) => (await load()).add(user, given),
  );

  command(acl, 'remove <user>', 'remove the ACLs that "acl add" makes with the same flags', [
    ...rights,
    aclFlag('--all', 'every ACL of the user').conflicts(rights.map((option) => option.attributeName())),
    ...shared,
  ]).action(async (user, given) => (await load()).remove(user, given));

  command(acl, 'list [user]', 'list the ACLs, or those that apply to a user or to resources', [
    ...resources,
    ...shared,
  ]).action(async (user, given) => (await load()).list(user, given));
}

function addQuotaCommands(quota: Command): void {
  const load = () => import('../commands/quota.js');
  const subject = [
    flag('--for-user <name>', 'a user, or * for each that has no quota of its own'),
    flag('--for-client <id>', 'a client id, or * for each that has no quota of its own'),
  ];
  const rate: flags.Parser<number | 'none'> = (text) =>
    text === 'none' ? text : flags.size('1B', '1TiB')(text);

  command(quota, 'set', 'limit the bytes a second, on each broker', [
    ...subject,
    flag('--in <size>', 'what may be written, or none for no limit', rate),
    flag('--out <size>', 'what may be read, or none for no limit', rate),
    ...shared,
  ]).action(async (given) => (await load()).set(given));

  command(quota, 'remove', 'remove a quota', [...subject, ...shared]).action(async (given) =>
    (await load()).remove(given),
  );

  command(quota, 'list', 'list the quotas', shared).action(async (given) => (await load()).list(given));
}
