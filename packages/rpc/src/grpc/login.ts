import type { Password } from '../service.js';

/** The `authorization` header of HTTP's Basic scheme, RFC 7617. A user's name has no colon. */
export function encodeLogin({ user, password }: Password): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function decodeLogin(header: string | undefined): Password | undefined {
  const [, encoded] = /^Basic +(\S+)$/i.exec(header ?? '') ?? [];
  const [, user, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded ?? '', 'base64').toString()) ?? [];
  return user === undefined || password === undefined ? undefined : { user, password };
}
