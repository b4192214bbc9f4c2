import type { TailraceError } from '@tailrace/errors';
import type { SendPart } from '@tailrace/platform';

export interface Head {
  /** Of the whole message, with its header. */
  readonly sizeBytes: number;
  readonly isForSignIn: boolean;
}

/** How one protocol carries a sign-in. */
export interface Dialect {
  /** Of the message that the bytes start with. Undefined until there are enough of them. */
  headOf(bytes: Buffer): Head | undefined;
  answer(message: Buffer): Promise<SendPart[]>;
  /** The last words to a client, if the protocol has any. `message` has its head, and may lack the rest. */
  refusal(message: Buffer, error: TailraceError): SendPart[];
}
