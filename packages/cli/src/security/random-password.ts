import { randomBytes } from 'node:crypto';

const PASSWORD_BYTES = 24;

export function randomPassword(): string {
  return randomBytes(PASSWORD_BYTES).toString('base64url');
}
