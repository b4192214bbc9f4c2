import {
  APIS,
  type ApiName,
  consumerAssignment,
  consumerSubscription,
  decodeRequest,
  decodeRequestHeader,
  encodeRequest,
  type RequestInput,
  SIZE_PREFIX_BYTES,
} from '@tailrace/kafka-protocol';
import type { SeededRandom } from '@tailrace/platform/simulated';
import { violation } from '@tailrace/protocol';
import type { FieldSpec } from '../internals.js';
import { mutantsOf } from '../mutate.js';
import { someText, TOPIC_ID, times } from '../samples.js';
import type { Targets } from '../target.js';

function someValue(
  random: SeededRandom,
  { type, firstNullableVersion }: FieldSpec,
  version: number,
): unknown {
  if (version >= firstNullableVersion && random.chance(0.2)) return null;
  switch (type.kind) {
    case 'array':
      return times(random.below(3), () => someValue(random, type.element, version));
    case 'struct':
      return Object.fromEntries(
        type.fields.map(([name, field]) => [name, someValue(random, field, version)]),
      );
    case 'bool':
      return random.chance(0.5);
    case 'uuid':
      return TOPIC_ID;
    case 'string':
    case 'clippedString':
      return someText(random);
    case 'bytes':
    case 'records':
      return random.bytes(random.below(12));
    default:
      return random.pick([-1, 0, 1, 100]);
  }
}

function someRequests(random: SeededRandom, name: ApiName): Buffer[] {
  const { minVersion, maxVersion, request } = APIS[name];
  const versions = times(maxVersion - minVersion + 1, (index) => minVersion + index);
  return versions.flatMap((apiVersion) =>
    times(6, () => {
      const value = someValue(random, request.schema.spec, apiVersion) as RequestInput<ApiName>;
      const parts = encodeRequest(name, { apiVersion, correlationId: 1, clientId: 'c' }, value);
      return Buffer.concat(parts as Buffer[]).subarray(SIZE_PREFIX_BYTES);
    }),
  );
}

export const KAFKA_TARGETS: Targets = {
  'kafka-requests': (random) => ({
    refusals: ['PROTOCOL_VIOLATION'],
    generate: mutantsOf(Object.values(APIS).flatMap(({ name }) => someRequests(random, name))),
    decode(message) {
      const { api, apiVersion, body } = decodeRequestHeader(message);
      if (!api) throw violation('there is no such API');
      decodeRequest(api.name, apiVersion, body);
    },
  }),

  'kafka-consumer'(random) {
    const codecs = [consumerSubscription, consumerAssignment];
    const corpus = times(200, (index) => {
      const [codec, version] = [random.pick(codecs), index % 4];
      return codec.encode(version, someValue(random, codec.schema.spec, version) as never);
    });
    return {
      refusals: ['PROTOCOL_VIOLATION'],
      generate: mutantsOf(corpus),
      decode: (bytes, choices) => choices.pick(codecs).decode(bytes),
    };
  },
};
