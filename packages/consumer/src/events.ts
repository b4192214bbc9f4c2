import type { EventType } from '@tailrace/connection';

export const EVENTS = {
  join: { name: 'join', level: 'info', message: 'Joined the group.' },
  leave: { name: 'leave', level: 'info', message: 'Left the group.' },
  assign: { name: 'assign', level: 'info', message: 'Was given partitions.' },
  revoke: { name: 'revoke', level: 'info', message: 'Handed partitions back.' },
  lost: { name: 'lost', level: 'warn', message: 'Lost partitions.' },
  commit: { name: 'commit', level: 'debug', message: 'Committed offsets.' },
  commitFailed: { name: 'commit-failed', level: 'warn', message: 'Could not commit offsets.' },
  drainTimeout: {
    name: 'drain-timeout',
    level: 'warn',
    message:
      'close() has stopped waiting for work in hand, which stays unfinished. A handler or loop must not await close().',
  },
  requestRetry: {
    name: 'request-retry',
    level: 'warn',
    message: 'A request failed, and will be tried again.',
  },
} as const satisfies Record<string, EventType>;
