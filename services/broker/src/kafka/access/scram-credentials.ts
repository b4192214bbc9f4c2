import type { RequestOf } from '@tailrace/kafka-protocol';
import { quote, ScramMechanism } from '@tailrace/rpc';
import { credentialFromSalted } from '@tailrace/security';
import { type CallController, changeAll, withController } from '../admin/changes.js';
import { type ErrorNames, failure, KafkaRefusal, kafkaFailure } from '../errors.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';

type Request = RequestOf<'AlterUserScramCredentials'>;
type Change = Request['deletions' | 'upsertions'][number];

const MECHANISMS = [ScramMechanism.SCRAM_MECHANISM_SHA_256, ScramMechanism.SCRAM_MECHANISM_SHA_512];
const NAMES: ErrorNames = { INVALID_ARGUMENT: 'UNACCEPTABLE_CREDENTIAL', UNKNOWN_USER: 'RESOURCE_NOT_FOUND' };

export const describeUserScramCredentials: Handler<'DescribeUserScramCredentials'> = {
  versions: [0, 0],
  async handle({ users: wanted }, context) {
    try {
      const { users } = await withController(context, (call) => call('listUsers', { names: [] }));
      const known = new Map(
        users
          .filter(({ credentials }) => credentials.length > 0)
          .map((user) => [user.name, user.credentials]),
      );
      const results = new Map<string, object>();
      for (const user of wanted?.length ? wanted.map(({ name }) => name) : known.keys()) {
        const credentialInfos = known.get(user);
        results.set(user, results.has(user) ? REPEATED : credentialInfos ? { credentialInfos } : MISSING);
      }
      return { results: [...results].map(([user, result]) => ({ user, credentialInfos: [], ...result })) };
    } catch (error) {
      return { ...kafkaFailure(error), results: [] };
    }
  },
};

const REPEATED = failure('DUPLICATE_RESOURCE', 'The request names this user more than once.');
const MISSING = failure('RESOURCE_NOT_FOUND', 'No user of this name has a password.');

export const alterUserScramCredentials: Handler<'AlterUserScramCredentials'> = {
  versions: [0, 0],
  async handle({ deletions, upsertions }, context) {
    const outcomes = await changeAll<Change, object>(context, {
      items: [...deletions, ...upsertions],
      keyOf: ({ name }) => name,
      repeated: 'DUPLICATE_RESOURCE',
      change: (change, call) =>
        alter(change, call).then(
          () => ({}),
          (error) => kafkaFailure(error, NAMES),
        ),
    });
    const answers = onePerKey(outcomes, ({ item }) => item.name);
    return { results: answers.map(({ item, outcome }) => ({ user: item.name, ...outcome })) };
  },
};

async function alter(change: Change, call: CallController): Promise<void> {
  const { name } = change;
  const mechanism = MECHANISMS.find((each) => each === change.mechanism);
  if (!mechanism)
    throw new KafkaRefusal(
      'UNSUPPORTED_SASL_MECHANISM',
      'The mechanism must be SCRAM-SHA-256 or SCRAM-SHA-512.',
    );
  if ('saltedPassword' in change) {
    const credentials = [credentialFromSalted({ ...change, mechanism })];
    await call('alterUser', { name, credentials, removeMechanisms: [], createIfMissing: true });
    return;
  }
  const removal = { name, credentials: [], removeMechanisms: [mechanism], createIfMissing: false };
  const { removedMechanisms } = await call('alterUser', removal);
  if (removedMechanisms.length === 0)
    throw new KafkaRefusal(
      'RESOURCE_NOT_FOUND',
      `The user ${quote(name)} has no password for this mechanism.`,
    );
}
