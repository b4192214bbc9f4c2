import { TailraceError } from '@tailrace/errors';
import { quote } from '@tailrace/rpc';

const USER_NAME = /^[\w.@+-]{1,128}$/;

export function checkUserName(name: string, serviceName: string): void {
  const refuse = (reason: string) =>
    new TailraceError('INVALID_ARGUMENT', `${quote(name)} ${reason}`, { field: 'user' });
  if (!USER_NAME.test(name))
    throw refuse("cannot be a user's name. Give 1 to 128 of letters, digits and . _ @ + -");
  if (name === serviceName)
    throw refuse('is the name of the brokers and controllers, and no user can have it.');
}
