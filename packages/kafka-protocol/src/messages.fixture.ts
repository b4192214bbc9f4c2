import fc from 'fast-check';
import { APIS } from './apis.js';
import {
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodeRequest,
  encodeResponse,
} from './messages.js';

const bytes = fc.uint8Array({ maxLength: 200, size: 'medium' }).map((array) => Buffer.from(array));
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ maxLength: 200, size: 'medium' }));
const signed = (bits) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });

const PRIMITIVES = {
  bool: fc.boolean(),
  int8: signed(8),
  int16: signed(16),
  int32: signed(32),
  int64: fc.maxSafeInteger(),
  clampedInt64: fc.maxSafeInteger(),
  float64: fc.double(),
  uuid: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((array) => Buffer.from(array).toString('hex')),
  string: text,
  clippedString: text,
  bytes,
  records: bytes,
};

/** Any value that the version can carry, with defaults in the fields that it lacks. */
export function valuesOf(spec, version) {
  const { type, defaultValue } = spec;
  if (version < spec.minVersion || version > spec.maxVersion) return fc.constant(defaultValue);
  let value = PRIMITIVES[type.kind];
  if (type.kind === 'array') value = fc.array(valuesOf(type.element, version), { maxLength: 3 });
  if (type.kind === 'struct') {
    const fields = type.fields.map(([name, field]) => [name, valuesOf(field, version)]);
    value = fc.record(Object.fromEntries(fields), { noNullPrototype: true });
  }
  if (spec.tag !== undefined) value = fc.oneof(value, fc.constant(defaultValue));
  return version >= spec.firstNullableVersion ? fc.option(value) : value;
}

export const withoutSize = (parts) => Buffer.concat(parts).subarray(4);

/** Both directions of every API at every version, behind one interface. */
export const MESSAGES = Object.values(APIS).flatMap(({ name, minVersion, maxVersion, request, response }) =>
  Array.from({ length: maxVersion - minVersion + 1 }, (_, index) => minVersion + index).flatMap((version) => {
    const header = { apiVersion: version, correlationId: 7, clientId: 'test' };
    return [
      {
        title: `${name} v${version} request`,
        values: valuesOf(request.schema.spec, version),
        encode: (value) => withoutSize(encodeRequest(name, header, value)),
        decode: (message) => decodeRequest(name, version, decodeRequestHeader(message).body),
      },
      {
        title: `${name} v${version} response`,
        values: valuesOf(response.schema.spec, version),
        encode: (value) => withoutSize(encodeResponse(name, header, value)),
        decode: (message) => decodeResponse(name, version, message).response,
      },
    ];
  }),
);

export const hex = (digits) => Buffer.from(digits.replaceAll(/\s/g, ''), 'hex');
