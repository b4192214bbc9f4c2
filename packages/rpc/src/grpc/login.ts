import type { Password, RemoteCaller } from '../service.js';

/** The `authorization` header of HTTP's Basic scheme, RFC 7617. A user's name has no colon. */
export function encodeLogin({ user, password }: Password): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function decodeLogin(header: string | undefined): Password | undefined {
  const [, encoded] = /^Basic +(\S+)$/i.exec(header ?? '') ?? [];
  const [, user, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded ?? '', 'base64').toString()) ?? [];
  return user === undefined || password === undefined ? undefined : { user, password };
}

/** A password goes on only where it is encrypted. */
export function encodeOrigin({ remote, certifiedName, login }: RemoteCaller, isEncrypted: boolean): string {
  const fields = {
    remote,
    ...(certifiedName && { certifiedName }),
    ...(isEncrypted && login && { login: encodeLogin(login) }),
  };
  return new URLSearchParams(fields).toString();
}

export function decodeOrigin(header: string | undefined): RemoteCaller | undefined {
  if (header === undefined) return undefined;
  const { remote = '', certifiedName, login } = Object.fromEntries(new URLSearchParams(header));
  return { remote, certifiedName, login: decodeLogin(login) };
}
