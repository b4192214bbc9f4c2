import { invariant, TailraceError } from '@tailrace/errors';
import { lengthOf, type SendPart } from '@tailrace/platform';
import { type Dialect, fieldsIn } from './dialect.js';
import { MAX_BYTES_PER_CHARACTER, MAX_STRING_BYTES } from './limits.js';
import type { FieldSpec, WireType } from './schema.js';
import { Writer } from './writer.js';

/** The schema's static type vouches for the value, so each closure names the type that it takes. */
export type Encode<Value = unknown> = { encode(writer: Writer, value: Value): void }['encode'];

const writeInt8: Encode<number> = (writer, value) => writer.int8(value);
const writeInt16: Encode<number> = (writer, value) => writer.int16(value);
const writeInt32: Encode<number> = (writer, value) => writer.int32(value);
const writeCompactLength: Encode<number> = (writer, length) => writer.varint(length + 1);

export function compileEncoder(spec: FieldSpec, dialect: Dialect): Encode {
  const { type, defaultValue } = spec;
  const writeLength = lengthWriter(type, dialect);
  const encode = compileValue(type, dialect, writeLength);
  if (dialect.version < spec.firstNullableVersion) {
    return (writer, value) => encode(writer, value ?? defaultValue);
  }
  return (writer, given) => {
    const value = given === undefined ? defaultValue : given;
    if (value === null) return writeLength(writer, -1);
    if (type.kind === 'struct') writeLength(writer, 1);
    encode(writer, value);
  };
}

function encodeToBuffer(encode: Encode, value: unknown): Buffer {
  const writer = new Writer();
  encode(writer, value);
  return writer.finishAsBuffer();
}

/** A nullable struct has a byte in place of a length. */
function lengthWriter({ kind }: WireType, { flexible }: Dialect): Encode<number> {
  if (kind === 'struct') return writeInt8;
  if (flexible) return writeCompactLength;
  return kind === 'string' || kind === 'clippedString' ? writeInt16 : writeInt32;
}

function compileValue(type: WireType, dialect: Dialect, writeLength: Encode<number>): Encode {
  switch (type.kind) {
    case 'bool':
      return (writer, value: boolean) => writer.int8(value ? 1 : 0);
    case 'int8':
      return writeInt8;
    case 'int16':
      return writeInt16;
    case 'int32':
      return writeInt32;
    case 'int64':
      return (writer, value: number) => writer.int64(value);
    case 'clampedInt64':
      return writeClampedInt64;
    case 'float64':
      return (writer, value: number) => writer.float64(value);
    case 'uuid':
      return (writer, value: string) => {
        invariant(value.length === 32, 'a uuid is 32 hex digits');
        writer.text(value, 16, 'hex');
      };
    case 'string':
      return (writer, value: string) => writeString(writer, value, writeLength);
    case 'clippedString': {
      const maxLength = Math.floor(MAX_STRING_BYTES / MAX_BYTES_PER_CHARACTER);
      return (writer, value: string) => writeString(writer, value.slice(0, maxLength), writeLength);
    }
    case 'bytes':
      return (writer, value: Buffer) => {
        writeLength(writer, value.length);
        writer.copy(value);
      };
    case 'records':
      return (writer, value: Buffer | readonly SendPart[]) => {
        const parts = Buffer.isBuffer(value) ? [value] : value;
        const sizeBytes = lengthOf(parts);
        writeLength(writer, sizeBytes);
        if (sizeBytes > 0) writer.splice(parts);
      };
    case 'array': {
      const encodeElement = compileEncoder(type.element, dialect);
      return (writer, elements: readonly unknown[]) => {
        writeLength(writer, elements.length);
        for (const element of elements) encodeElement(writer, element);
      };
    }
    case 'struct':
      return compileStruct(type, dialect);
  }
}

function writeClampedInt64(writer: Writer, value: number): void {
  if (Math.abs(value) < Number.MAX_SAFE_INTEGER) {
    writer.int64(value);
  } else {
    writer.int32(value > 0 ? 2 ** 31 - 1 : -(2 ** 31));
    writer.int32(value > 0 ? -1 : 0);
  }
}

function writeString(writer: Writer, value: string, writeLength: Encode<number>): void {
  const lengthBytes = Buffer.byteLength(value);
  if (lengthBytes > MAX_STRING_BYTES) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `Kafka's protocol cannot carry a string of ${lengthBytes} bytes. The most is ${MAX_STRING_BYTES}.`,
    );
  }
  writeLength(writer, lengthBytes);
  writer.text(value, lengthBytes, 'utf8');
}

function compileStruct(type: Extract<WireType, { kind: 'struct' }>, dialect: Dialect): Encode {
  const { plain, tagged } = fieldsIn(type, dialect);
  const inOrder = plain.map(({ name, spec }) => ({ name, encode: compileEncoder(spec, dialect) }));
  const byTag = tagged.map(({ name, spec, tag }) => {
    const encode = compileEncoder(spec, dialect);
    return { name, tag, encode, defaultBytes: encodeToBuffer(encode, spec.defaultValue) };
  });

  return (writer, value: Readonly<Record<string, unknown>>) => {
    for (const { name, encode } of inOrder) encode(writer, value[name]);
    if (!dialect.flexible) return;

    let present: { tag: number; bytes: Buffer }[] | undefined;
    for (const { name, tag, encode, defaultBytes } of byTag) {
      if (value[name] === undefined) continue;
      const bytes = encodeToBuffer(encode, value[name]);
      if (bytes.equals(defaultBytes)) continue;
      present ??= [];
      present.push({ tag, bytes });
    }
    writer.varint(present?.length ?? 0);
    if (!present) return;
    for (const { tag, bytes } of present) {
      writer.varint(tag);
      writer.varint(bytes.length);
      writer.copy(bytes);
    }
  };
}
