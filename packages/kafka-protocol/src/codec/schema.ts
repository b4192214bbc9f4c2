import type { SendPart } from '@tailrace/platform';

export const ZERO_UUID = '0'.repeat(32);

export type Primitive =
  | 'bool'
  | 'int8'
  | 'int16'
  | 'int32'
  | 'int64'
  | 'clampedInt64'
  | 'float64'
  | 'uuid'
  | 'string'
  | 'clippedString'
  | 'bytes'
  | 'records';

export type WireType =
  | { readonly kind: Primitive }
  | { readonly kind: 'array'; readonly element: FieldSpec }
  | { readonly kind: 'struct'; readonly fields: readonly (readonly [name: string, spec: FieldSpec])[] };

export interface FieldSpec {
  readonly type: WireType;
  readonly minVersion: number;
  readonly maxVersion: number;
  readonly firstNullableVersion: number;
  readonly tag?: number;
  /** Decoded messages share it. */
  readonly defaultValue: unknown;
}

/** A field that decodes to `Out` and encodes from `In`. An `Optional` one may be left out when encoding. */
export class Field<Out = unknown, In = Out, Optional extends boolean = boolean> {
  declare readonly types: { readonly out: Out; readonly in: In; readonly optional: Optional };

  constructor(readonly spec: FieldSpec) {}

  since(minVersion: number): Field<Out, In, true> {
    return new Field({ ...this.spec, minVersion });
  }

  /** Includes `maxVersion`. */
  through(maxVersion: number): Field<Out, In, true> {
    return new Field({ ...this.spec, maxVersion });
  }

  /** Without this, the default is zero, false or empty. */
  default(defaultValue: Out): Field<Out, In, true> {
    return new Field({ ...this.spec, defaultValue });
  }

  /** Null becomes the default. */
  nullable(): Field<Out | null, In | null, true> {
    return new Field({ ...this.spec, firstNullableVersion: 0, defaultValue: null });
  }

  /** Earlier versions encode null as the default, which stays as it is. */
  nullableSince(firstNullableVersion: number): Field<Out | null, In | null, Optional> {
    return new Field({ ...this.spec, firstNullableVersion });
  }

  /** A tagged field follows the others, in flexible versions only. List a struct's tags in rising order. */
  tag(tag: number): Field<Out, In, true> {
    return new Field({ ...this.spec, tag });
  }
}

type Shape = Readonly<Record<string, Field>>;
type Flat<T> = { [Name in keyof T]: T[Name] } & {};
type OptionalNames<S extends Shape> = {
  [Name in keyof S]: S[Name]['types']['optional'] extends true ? Name : never;
}[keyof S];

export type Decoded<F extends Field> = F['types']['out'];
export type Encodable<F extends Field> = F['types']['in'];

type StructOut<S extends Shape> = Flat<{ readonly [Name in keyof S]: Decoded<S[Name]> }>;
type StructIn<S extends Shape> = Flat<
  { readonly [Name in Exclude<keyof S, OptionalNames<S>>]: Encodable<S[Name]> } & {
    readonly [Name in OptionalNames<S>]?: Encodable<S[Name]>;
  }
>;

function field<Out, In = Out>(type: WireType, defaultValue: unknown): Field<Out, In, false> {
  return new Field({
    type,
    minVersion: 0,
    maxVersion: Infinity,
    firstNullableVersion: Infinity,
    defaultValue,
  });
}

const NO_BYTES = Buffer.alloc(0);
const NO_ELEMENTS = Object.freeze([]);

export const bool = field<boolean>({ kind: 'bool' }, false);
export const int8 = field<number>({ kind: 'int8' }, 0);
export const int16 = field<number>({ kind: 'int16' }, 0);
export const int32 = field<number>({ kind: 'int32' }, 0);
/** Decoding refuses a value that is not a safe integer. */
export const int64 = field<number>({ kind: 'int64' }, 0);
/**
 * For fields in which applications put Long.MAX_VALUE or MIN_VALUE. Anything past the safe integers decodes as
 * Number.MAX_SAFE_INTEGER or MIN_SAFE_INTEGER, and those two encode as the ends of a Long.
 */
export const clampedInt64 = field<number>({ kind: 'clampedInt64' }, 0);
export const float64 = field<number>({ kind: 'float64' }, 0);
/** 32 hex digits. */
export const uuid = field<string>({ kind: 'uuid' }, ZERO_UUID);
export const string = field<string>({ kind: 'string' }, '');
/** Decodes as a copy, since groups keep these long after the request. */
export const bytes = field<Buffer>({ kind: 'bytes' }, NO_BYTES);
/** Decodes as a view of the input. Its parts go into the output as they are. */
export const records = field<Buffer, Buffer | readonly SendPart[]>({ kind: 'records' }, NO_BYTES);

export function array<Out, In>(element: Field<Out, In>): Field<readonly Out[], readonly In[], false> {
  return field({ kind: 'array', element: element.spec }, NO_ELEMENTS);
}

/** The order of the properties is the order on the wire. */
export function struct<S extends Shape>(shape: S): Field<StructOut<S>, StructIn<S>, false> {
  const fields = Object.entries(shape).map(([name, { spec }]) => [name, spec] as const);
  const defaults = Object.fromEntries(fields.map(([name, spec]) => [name, spec.defaultValue]));
  return field({ kind: 'struct', fields }, defaults);
}

/** An array of structs. */
export function list<S extends Shape>(
  shape: S,
): Field<readonly StructOut<S>[], readonly StructIn<S>[], false> {
  return array(struct(shape));
}

export const errorCode = int16.default(0);
/** It may quote a client's text, so one that is too long for the wire is cut rather than refused. */
export const errorMessage = field<string>({ kind: 'clippedString' }, '').nullable();
export const throttleTimeMs = int32.default(0);
export const leaderEpoch = int32.default(-1);
/** A bit for each operation. The default says that the client did not ask. */
export const authorizedOperations = int32.default(-(2 ** 31));
