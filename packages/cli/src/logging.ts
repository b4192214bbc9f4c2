import { printable } from '@tailrace/errors';
import pino, { type Logger } from 'pino';
import { note } from './terminal/output.js';

/** JSON lines on standard error. JSON alone would let through controls above 0x1f, and marks that reorder text. */
export function serviceLogger(level: string): Logger {
  return pino({ level }, { write: (line) => note(line.trimEnd()) });
}

/** Lines for a person at a terminal: `12:00:01 warn: The message. field=value`. */
export function readableLogger(level: string): Logger {
  return pino({ level, base: null }, { write: (line) => note(printable(readableLine(JSON.parse(line)))) });
}

interface LogEntry {
  level: number;
  time: number;
  msg?: string;
  err?: { message?: string };
}

function readableLine({ level, time, msg = '', err, ...fields }: LogEntry): string {
  const details = Object.entries({ ...fields, error: err?.message === msg ? undefined : err?.message })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [new Date(time).toTimeString().slice(0, 8), `${pino.levels.labels[level]}:`, msg, ...details].join(
    ' ',
  );
}
