import { invariant } from '@tailrace/errors';
import { lengthOf, type SendPart } from '@tailrace/platform';
import { APIS, type Api, type ApiName, apiByKey, hasVersion } from './apis.js';
import { Codec } from './codec/codec.js';
import { Reader } from './codec/reader.js';
import { type Decoded, type Encodable, int16, int32, string, struct } from './codec/schema.js';
import { Writer } from './codec/writer.js';

/**
 * A message is an int32 size, a header and a body. Encoders write all three. Decoders take what follows the size,
 * and ignore bytes after the body's last field, as Kafka does.
 */
export const SIZE_PREFIX_BYTES = 4;

/** Decoded messages have every field, with its default where the version lacks it. */
export type RequestOf<Name extends ApiName> = Decoded<(typeof APIS)[Name]['request']['schema']>;
export type ResponseOf<Name extends ApiName> = Decoded<(typeof APIS)[Name]['response']['schema']>;

/** What encoders take. Fields with defaults may be left out, and those that the version lacks are ignored. */
export type RequestInput<Name extends ApiName> = Encodable<(typeof APIS)[Name]['request']['schema']>;
export type ResponseInput<Name extends ApiName> = Encodable<(typeof APIS)[Name]['response']['schema']>;

export interface RequestHeader {
  readonly apiKey: number;
  readonly apiVersion: number;
  readonly correlationId: number;
  readonly clientId: string | null;
}

/** Kafka defines none. */
const MAX_HEADER_TAGS = 1000;

/** Never flexible: the client id keeps its two-byte length even where tagged fields follow it. */
const requestHeader = new Codec(
  struct({ apiKey: int16, apiVersion: int16, correlationId: int32, clientId: string.nullable() }),
);

function requestHeaderHasTags(api: Api, version: number): boolean {
  return version >= api.firstFlexibleVersion;
}

/** A client reads the reply to ApiVersions before it knows which versions the broker has. */
function responseHeaderHasTags(api: Api, version: number): boolean {
  return api.name !== 'ApiVersions' && version >= api.firstFlexibleVersion;
}

/** `api` is undefined when there is no schema for the key at that version; `body` then has no use. */
export function decodeRequestHeader(message: Buffer): RequestHeader & { api: Api | undefined; body: Buffer } {
  const reader = new Reader(message, 'request header', MAX_HEADER_TAGS);
  const { apiKey, apiVersion, correlationId, clientId } = requestHeader.decode(reader, 0);
  const known = apiByKey(apiKey);
  const api = known && hasVersion(known, apiVersion) ? known : undefined;
  if (api && requestHeaderHasTags(api, apiVersion)) reader.taggedFields();
  return { apiKey, apiVersion, correlationId, clientId, api, body: reader.rest() };
}

export function decodeRequest<Name extends ApiName>(
  name: Name,
  version: number,
  body: Buffer,
  maxElements?: number,
): RequestOf<Name> {
  const reader = new Reader(body, `${name} v${version} request`, maxElements);
  return apiAt(name, version).request.decode(reader, version) as RequestOf<Name>;
}

export function encodeResponse<Name extends ApiName>(
  name: Name,
  { apiVersion, correlationId }: Pick<RequestHeader, 'apiVersion' | 'correlationId'>,
  response: ResponseInput<Name>,
): SendPart[] {
  const api = apiAt(name, apiVersion);
  const writer = startMessage();
  writer.int32(correlationId);
  if (responseHeaderHasTags(api, apiVersion)) writer.varint(0);
  api.response.encode(writer, apiVersion, response);
  return finishMessage(writer);
}

export function encodeRequest<Name extends ApiName>(
  name: Name,
  header: Pick<RequestHeader, 'apiVersion' | 'correlationId'> & { readonly clientId?: string | null },
  request: RequestInput<Name>,
): SendPart[] {
  const api = apiAt(name, header.apiVersion);
  const writer = startMessage();
  requestHeader.encode(writer, 0, { ...header, apiKey: api.key });
  if (requestHeaderHasTags(api, header.apiVersion)) writer.varint(0);
  api.request.encode(writer, header.apiVersion, request);
  return finishMessage(writer);
}

/** A response does not say what it answers: the name and version are those of the oldest unanswered request. */
export function decodeResponse<Name extends ApiName>(
  name: Name,
  version: number,
  message: Buffer,
): { correlationId: number; response: ResponseOf<Name> } {
  const api = apiAt(name, version);
  const reader = new Reader(message, `${name} v${version} response`);
  const correlationId = reader.int32();
  if (responseHeaderHasTags(api, version)) reader.taggedFields();
  return { correlationId, response: api.response.decode(reader, version) as ResponseOf<Name> };
}

function apiAt(name: ApiName, version: number): Api {
  const api = APIS[name];
  invariant(hasVersion(api, version), "a message's version is in its API's range");
  return api;
}

function startMessage(): Writer {
  const writer = new Writer();
  writer.int32(0);
  return writer;
}

function finishMessage(writer: Writer): SendPart[] {
  const parts = writer.finish();
  invariant(Buffer.isBuffer(parts[0]), 'a message starts with room for its size');
  parts[0].writeInt32BE(lengthOf(parts) - SIZE_PREFIX_BYTES);
  return parts;
}
