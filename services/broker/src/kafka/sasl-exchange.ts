import { TailraceError } from '@tailrace/errors';
import {
  APIS,
  decodeRequest,
  decodeRequestHeader,
  encodeResponse,
  hasVersion,
  KafkaError,
} from '@tailrace/kafka-protocol';
import type { SendPart } from '@tailrace/platform';
import type { Authenticator } from '../sign-in/authenticator.js';
import { apiVersions, UNSUPPORTED_API_VERSIONS } from './apis.js';
import { SIZE_BYTES } from './framing.js';
import { signInFailure } from './sasl.js';

/** An API key, a version and a correlation id. */
const FIXED_HEADER_BYTES = 8;

/** Answers what one of Kafka's clients may ask before it has signed in. */
export class SaslExchange {
  /** Whether the mechanism's messages come as they are, and not in SaslAuthenticate. */
  isBare = false;
  readonly #authenticator: Authenticator;

  constructor(authenticator: Authenticator) {
    this.#authenticator = authenticator;
  }

  /** `message` is what follows the size. */
  async answer(message: Buffer): Promise<SendPart[]> {
    const authenticator = this.#authenticator;
    if (this.isBare) return sized(await authenticator.step(message));
    const header = decodeRequestHeader(message);
    const { api, apiKey, apiVersion: version, body } = header;
    if (api?.name === 'SaslHandshake') {
      authenticator.begin(decodeRequest(api.name, version, body).mechanism);
      this.isBare = version === 0;
      return encodeResponse(api.name, header, { mechanisms: authenticator.mechanisms });
    }
    if (api?.name === 'SaslAuthenticate') {
      const authBytes = await authenticator.step(decodeRequest(api.name, version, body).authBytes);
      return encodeResponse(api.name, header, { authBytes });
    }
    if (apiKey !== APIS.ApiVersions.key)
      throw new TailraceError(
        'PROTOCOL_VIOLATION',
        `It asked for SASL in version ${version}, which is not served.`,
      );
    if (!api || version > apiVersions.versions[1])
      return encodeResponse('ApiVersions', { ...header, apiVersion: 0 }, UNSUPPORTED_API_VERSIONS);
    const response = await apiVersions.handle(decodeRequest('ApiVersions', version, body), { version });
    return encodeResponse('ApiVersions', header, response);
  }

  /** Clients give up at any error in SASL's responses, so one that should try again gets only the close. */
  refusal(message: Buffer, error: TailraceError): SendPart[] {
    if (this.isBare || error.retriable || message.length < FIXED_HEADER_BYTES) return [];
    const header = { apiVersion: message.readInt16BE(2), correlationId: message.readInt32BE(4) };
    const is = (name: 'SaslHandshake' | 'SaslAuthenticate') =>
      message.readInt16BE() === APIS[name].key && hasVersion(APIS[name], header.apiVersion);
    if (is('SaslAuthenticate')) return encodeResponse('SaslAuthenticate', header, signInFailure(error));
    if (!is('SaslHandshake')) return [];
    const { hasBegun, mechanisms } = this.#authenticator;
    const errorCode = hasBegun ? KafkaError.ILLEGAL_SASL_STATE : KafkaError.UNSUPPORTED_SASL_MECHANISM;
    return encodeResponse('SaslHandshake', header, { errorCode, mechanisms });
  }
}

function sized(message: Buffer): Buffer[] {
  const whole = Buffer.concat([Buffer.alloc(SIZE_BYTES), message]);
  whole.writeInt32BE(message.length);
  return [whole];
}
