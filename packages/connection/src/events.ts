import type { EventType } from './diagnostics.js';

/** Every kind of client reports these. */
export const CONNECTION_EVENTS = {
  connect: { name: 'connect', level: 'debug', message: 'Connected to a broker.' },
  connectFailed: { name: 'connect-failed', level: 'warn', message: 'Could not connect to a broker.' },
  closed: { name: 'disconnect', level: 'debug', message: 'Closed a connection to a broker.' },
  lost: { name: 'disconnect', level: 'warn', message: 'Lost a connection to a broker.' },
  metadataChange: { name: 'metadata-change', level: 'info', message: "The cluster's metadata has changed." },
} as const satisfies Record<string, EventType>;
