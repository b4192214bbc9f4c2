import { type Dialect, fieldsIn } from './dialect.js';
import type { Reader } from './reader.js';
import type { FieldSpec, WireType } from './schema.js';

export type Decode = (reader: Reader) => unknown;
type ReadLength = (reader: Reader) => number;

const readInt16: ReadLength = (reader) => reader.int16();
const readInt32: ReadLength = (reader) => reader.int32();
const readCompactLength: ReadLength = (reader) => reader.varint() - 1;

export function compileDecoder(spec: FieldSpec, dialect: Dialect): Decode {
  const { type } = spec;
  const nullable = dialect.version >= spec.firstNullableVersion;

  /** A length comes first, and a negative one means null. */
  function sized(
    readFixedLength: ReadLength,
    readValue: (reader: Reader, length: number) => unknown,
  ): Decode {
    const readLength = dialect.flexible ? readCompactLength : readFixedLength;
    return (reader) => {
      const length = readLength(reader);
      if (length >= 0) return readValue(reader, length);
      if (nullable) return null;
      throw reader.violation('has null in a field that needs a value');
    };
  }

  switch (type.kind) {
    case 'bool':
      return (reader) => reader.int8() !== 0;
    case 'int8':
      return (reader) => reader.int8();
    case 'int16':
      return readInt16;
    case 'int32':
      return readInt32;
    case 'int64':
      return readSafeInt64;
    case 'clampedInt64':
      return (reader) => Math.max(Number.MIN_SAFE_INTEGER, Math.min(reader.int64(), Number.MAX_SAFE_INTEGER));
    case 'float64':
      return (reader) => reader.view(8).readDoubleBE();
    case 'uuid':
      return (reader) => reader.uuid();
    case 'string':
    case 'clippedString':
      return sized(readInt16, (reader, length) => reader.string(length));
    case 'bytes':
      return sized(readInt32, (reader, length) => Buffer.from(reader.view(length)));
    case 'records':
      return sized(readInt32, (reader, length) => reader.view(length));
    case 'array': {
      const decodeElement = compileDecoder(type.element, dialect);
      return sized(readInt32, (reader, count) => {
        reader.expectElements(count);
        const elements: unknown[] = [];
        for (let index = 0; index < count; index++) elements.push(decodeElement(reader));
        return elements;
      });
    }
    case 'struct': {
      const decode = compileStruct(type, dialect);
      return nullable ? (reader) => (reader.int8() < 0 ? null : decode(reader)) : decode;
    }
  }
}

function readSafeInt64(reader: Reader): number {
  const value = reader.int64();
  if (!Number.isSafeInteger(value)) throw reader.violation('has a number beyond 2^53');
  return value;
}

function compileStruct(type: Extract<WireType, { kind: 'struct' }>, dialect: Dialect): Decode {
  const compile = ({ name, spec }: { name: string; spec: FieldSpec }) => ({
    name,
    decode: compileDecoder(spec, dialect),
  });
  const { plain, tagged } = fieldsIn(type, dialect);
  const inOrder = plain.map(compile);
  const byTag = new Map(tagged.map((field) => [field.tag, compile(field)]));
  const defaults = Object.fromEntries(type.fields.map(([name, spec]) => [name, spec.defaultValue]));

  function decodeTagged(reader: Reader, value: Record<string, unknown>): void {
    reader.taggedFields((tag) => {
      const field = byTag.get(tag);
      if (field) value[field.name] = field.decode(reader);
    });
  }

  return (reader) => {
    const value = { ...defaults };
    for (const { name, decode } of inOrder) value[name] = decode(reader);
    if (byTag.size > 0) decodeTagged(reader, value);
    else if (dialect.flexible) reader.taggedFields();
    return value;
  };
}
