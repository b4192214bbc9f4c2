import { compileDecoder, type Decode } from './decoder.js';
import { compileEncoder, type Encode } from './encoder.js';
import type { Reader } from './reader.js';
import type { Decoded, Encodable, Field } from './schema.js';
import type { Writer } from './writer.js';

/** Reads and writes one schema. Each version and direction is compiled when it is first used. */
export class Codec<Schema extends Field> {
  private readonly decoders: Decode[] = [];
  private readonly encoders: Encode[] = [];

  constructor(
    readonly schema: Schema,
    private readonly firstFlexibleVersion = Infinity,
  ) {}

  decode(reader: Reader, version: number): Decoded<Schema> {
    this.decoders[version] ??= compileDecoder(this.schema.spec, this.dialect(version));
    return this.decoders[version](reader);
  }

  encode(writer: Writer, version: number, value: Encodable<Schema>): void {
    this.encoders[version] ??= compileEncoder(this.schema.spec, this.dialect(version));
    this.encoders[version](writer, value);
  }

  private dialect(version: number) {
    return { version, flexible: version >= this.firstFlexibleVersion };
  }
}
