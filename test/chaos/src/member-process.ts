// One member of the group, until SIGTERM closes it.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { MEMBER_STYLES, Member, type MemberOptions } from '@tailrace/checker';
import { eventWriter, sharedPlatform } from './event-file.js';
import { GROUP, MEMBERS } from './topology.js';

/** Shorter than many faults. */
const SESSION_TIMEOUT_MS = 3000;

const text = { type: 'string', default: '' } as const;
const { name, brokers, events } = parseArgs({ options: { name: text, brokers: text, events: text } }).values;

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
  report: eventWriter(events),
});
const told = once(process, 'SIGTERM');
console.log('member ready');
await Promise.race([member.failure, told]);
await member.close();
