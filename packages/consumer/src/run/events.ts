import type { Diagnostics, EventType } from '@tailrace/connection';
import type { Task } from './lane.js';

export const RETRY: EventType = { name: 'retry', level: 'info', message: 'A record will be tried again' };

export const DEAD_LETTER: EventType = {
  name: 'dead-letter',
  level: 'warn',
  message: 'A record went to the dead-letter topic',
};

export const HANDLER_TIMEOUT: EventType = {
  name: 'handler-timeout',
  level: 'warn',
  message: 'A handler missed its deadline',
};

export const HANDLER_ABANDONED: EventType = {
  name: 'handler-abandoned',
  level: 'error',
  message: 'A handler ignored its signal, and may still be running',
};

export const TRANSACTION: EventType = {
  name: 'transaction',
  level: 'debug',
  message: 'Committed output together with offsets',
};

export const REWIND: EventType = {
  name: 'rewind',
  level: 'warn',
  message: "A transaction failed, so handling goes back to the group's commits",
};

/** The handler's error is left out, since it could quote the record. */
export function reportTask(diagnostics: Diagnostics, event: EventType, task: Task, more?: object): void {
  const { topic, partition, offset } = task.record;
  diagnostics.report(event, () => ({ topic, partition, offset, attempts: task.attempts, ...more }));
}
