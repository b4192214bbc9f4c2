import type { MethodDefinition as GrpcMethod } from '@grpc/grpc-js';
import { encodeMessage, type MethodDefinition, type ServiceDefinition } from '../service.js';

/** A snapshot of a cluster at its partition limit is one message. */
export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

/** The header that carries `CallOptions.forwarded`. */
export const FORWARDED_HEADER = 'tailrace-forwarded';

/** It carries `CallOptions.origin`, as a query string. */
export const ORIGIN_HEADER = 'tailrace-origin';

/** It carries `CallOptions.onBehalfOf`, percent-encoded. */
export const ON_BEHALF_HEADER = 'tailrace-on-behalf-of';

/** The trailer that carries a `TailraceError`'s code. */
export const CODE_TRAILER = 'tailrace-error-code';
export const FIELD_TRAILER = 'tailrace-error-field';

export type WireMethod = GrpcMethod<unknown, unknown>;

export function wireMethod(service: ServiceDefinition, method: MethodDefinition): WireMethod {
  const { name, requestType, responseType, responseStream } = method;
  return {
    path: `/${service.fullName}/${name}`,
    requestStream: false,
    responseStream,
    requestSerialize: (request) => encodeMessage(requestType, request),
    requestDeserialize: (bytes) => requestType.decode(bytes),
    responseSerialize: (response) => encodeMessage(responseType, response),
    responseDeserialize: (bytes) => responseType.decode(bytes),
  };
}
