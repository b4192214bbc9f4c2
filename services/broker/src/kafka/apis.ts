import { APIS, type ApiName, KafkaError, type ResponseInput } from '@tailrace/kafka-protocol';
import { ACCESS_HANDLERS } from './access/index.js';
import { ADMIN_HANDLERS } from './admin/index.js';
import type { DataContext } from './data/context.js';
import { DATA_HANDLERS } from './data/index.js';
import { GROUP_HANDLERS } from './groups/index.js';
import type { Handler, Handlers } from './handler.js';
import { SASL_HANDLERS } from './sasl.js';
import { TRANSACTION_HANDLERS } from './transactions/index.js';

const SOFTWARE_LABEL = /^[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?$/;

/** By this level, producers know to leave adding partitions to the broker, and to take a new epoch for each transaction. */
const TRANSACTION_FEATURE = { name: 'transaction.version', level: 2 };
const FIRST_VERSION_WITH_FEATURES_FROM_ZERO = 4;

export const apiVersions: Handler<'ApiVersions', { readonly version: number }> = {
  versions: [0, 4],
  handle({ clientSoftwareName, clientSoftwareVersion }, { version }) {
    const isValid =
      version < 3 || [clientSoftwareName, clientSoftwareVersion].every((label) => SOFTWARE_LABEL.test(label));
    if (!isValid) return { errorCode: KafkaError.INVALID_REQUEST, apiKeys: [] };
    const { name, level } = TRANSACTION_FEATURE;
    return {
      apiKeys: ADVERTISED,
      supportedFeatures:
        version >= FIRST_VERSION_WITH_FEATURES_FROM_ZERO ? [{ name, minVersion: 0, maxVersion: level }] : [],
      finalizedFeaturesEpoch: 0,
      finalizedFeatures: [{ name, minVersionLevel: level, maxVersionLevel: level }],
    };
  },
};

/** Every API but Produce, whose requests overlap. */
export const HANDLERS: Handlers<DataContext> = {
  ApiVersions: apiVersions,
  ...SASL_HANDLERS,
  ...DATA_HANDLERS,
  ...GROUP_HANDLERS,
  ...TRANSACTION_HANDLERS,
  ...ADMIN_HANDLERS,
  ...ACCESS_HANDLERS,
};

const ADVERTISED = [
  // Versions below 3 are refused, as in Kafka. Older librdkafka compresses only if it sees version 0.
  rangeOf('Produce', [0, APIS.Produce.maxVersion]),
  ...Object.entries(HANDLERS).map(([name, { versions }]) => rangeOf(name as ApiName, versions)),
].sort((a, b) => a.apiKey - b.apiKey);

/** Sent in version 0, which every client can read, to one that asked in a version that is too new. */
export const UNSUPPORTED_API_VERSIONS: ResponseInput<'ApiVersions'> = {
  errorCode: KafkaError.UNSUPPORTED_VERSION,
  apiKeys: [rangeOf('ApiVersions', apiVersions.versions)],
};

function rangeOf(name: ApiName, [minVersion, maxVersion]: readonly [number, number]) {
  return { apiKey: APIS[name].key, minVersion, maxVersion };
}
