import assert from 'node:assert/strict';
import { TailraceError } from '@tailrace/errors';
import type { SeededRandom } from '@tailrace/platform/simulated';
import { ScramMechanism } from '@tailrace/rpc';
import { decodePlain, deriveCredential, encodePlain, ScramClient, ScramServer } from '@tailrace/security';
import { mutantsOf, mutate } from '../mutate.js';
import type { Targets } from '../target.js';

const LOGIN = { user: 'ann', password: 'pencil' };
const MECHANISM = ScramMechanism.SCRAM_MECHANISM_SHA_256;
const refusals = ['AUTHENTICATION_FAILED'] as const;

/** One sign-in that succeeds: each side's two messages, and how to meet that side again. */
async function recordSignIn(random: SeededRandom) {
  const credential = await deriveCredential(LOGIN.password, MECHANISM, { random });
  const client = new ScramClient(MECHANISM);
  const signIn = (exchange: (message: string) => Promise<string>) => client.signIn(LOGIN, 'mine', exchange);
  const startServer = (first: string) => new ScramServer(first, 'yours', () => credential);
  const sent: string[] = [];
  const answered: string[] = [];
  await signIn(async (message) => {
    sent.push(message);
    const server = startServer(sent[0] as string);
    const answer = sent.length === 1 ? server.challenge : (server.finish(message) as string);
    answered.push(answer);
    return answer;
  });
  return { sent, answered, signIn, startServer };
}

/** An input is one side's two messages, a line each. */
const joined = (messages: readonly string[]) => Buffer.from(messages.join('\n'));

function split(input: Buffer): [string, string] {
  const [first = '', ...rest] = input.toString().split('\n');
  return [first, rest.join('\n')];
}

export const SASL_TARGETS: Targets = {
  'sasl-plain': () => ({
    refusals,
    generate: mutantsOf([encodePlain(LOGIN), `ann${encodePlain(LOGIN)}`].map((text) => Buffer.from(text))),
    decode: (input) => decodePlain(input.toString()),
  }),

  async 'scram-server'(random) {
    const { sent, answered, startServer } = await recordSignIn(random);
    return {
      refusals,
      generate: mutantsOf([joined(sent)]),
      decode(input) {
        const [first, last] = split(input);
        const answer = startServer(first).finish(last);
        if (answer === undefined) throw new TailraceError('AUTHENTICATION_FAILED', 'The proof is wrong.');
        assert.equal(answer, answered[1], 'a proof holds only for the messages that it was made for');
      },
    };
  },

  async 'scram-client'(random) {
    const { answered, signIn } = await recordSignIn(random);
    const saltingOf = (input: Buffer) => /,s=[\w+/=]+,i=\d{4,}/.exec(input.toString())?.[0];
    const valid = joined([answered[0] as string, `${answered[1]},x=an extension, which is ignored`]);
    const usual = saltingOf(valid);
    return {
      refusals,
      generate(choices) {
        for (;;) {
          const input = mutate(choices, valid);
          // Another salt or count takes a millisecond to derive a key from.
          if ((saltingOf(input) ?? usual) === usual || choices.chance(0.005)) return input;
        }
      },
      async decode(input) {
        const answers = split(input);
        const [challenge] = answers;
        await signIn(async () => answers.shift() as string);
        assert.equal(challenge, answered[0], 'a signature holds only for the challenge that it was made for');
      },
    };
  },
};
