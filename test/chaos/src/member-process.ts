// One member of the group, with a teller and a clerk of the bank, until SIGTERM.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { Clerk, MEMBER_STYLES, Member, type MemberOptions, Teller } from '@tailrace/checker';
import { eventWriter, sharedPlatform } from './event-file.js';
import { GROUP, MEMBERS } from './topology.js';

/** Shorter than many faults. */
const SESSION_TIMEOUT_MS = 3000;

const text = { type: 'string', default: '' } as const;
const { name, brokers, group, bank } = parseArgs({
  options: { name: text, brokers: text, group: text, bank: text },
}).values;

// SIGSTOP can fall between the consumer's look at the clock and the handler's first line, which no lease can prevent.
let checkedAtMs = 0;
const monotonic = () => {
  checkedAtMs = sharedPlatform.clock.monotonic();
  return checkedAtMs;
};

const member = new Member({
  ...GROUP,
  name,
  brokers: brokers.split(','),
  style: (name === MEMBERS[0]
    ? 'run'
    : MEMBER_STYLES[randomInt(MEMBER_STYLES.length)]) as MemberOptions['style'],
  instanceId: name === MEMBERS[1] ? name : undefined,
  sessionTimeoutMs: SESSION_TIMEOUT_MS,
  platform: () => ({ ...sharedPlatform, clock: { ...sharedPlatform.clock, monotonic } }),
  checkedAtMs: () => checkedAtMs,
  report: eventWriter(group),
});
const staffOptions = {
  name: `${name}-${randomInt(2 ** 32).toString(36)}`,
  brokers: brokers.split(','),
  platform: () => sharedPlatform,
  mishapShare: 0.03,
};
const staff = [
  new Teller({ ...staffOptions, pauseMs: 100, report: eventWriter(bank) }),
  new Clerk({ ...staffOptions, accidentShare: 0.03 }),
];
const told = once(process, 'SIGTERM');
console.log('member ready');
await Promise.race([member.failure, ...staff.map(({ failure }) => failure), told]);
for (const each of staff) each.kill();
await member.close();
