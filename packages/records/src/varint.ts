/** Records hold their numbers zigzag-encoded, seven bits to a byte, lowest bits first. */

/** From here on, the zigzag form does not fit JavaScript's 32-bit arithmetic. */
const WIDE = 2 ** 30;

function zigzagWide(value: number): bigint {
  const wide = BigInt(value);
  return (wide << 1n) ^ (wide >> 63n);
}

// The two functions that every record calls are kept tiny, since V8 inlines only so much code into one caller.

export function varintBytes(value: number): number {
  if (value < 0 || value >= 8192) return anyVarintBytes(value);
  return value < 64 ? 1 : 2;
}

/** Writes any safe integer, and returns the position after it. */
export function writeVarint(bytes: Buffer, at: number, value: number): number {
  if (value < 0 || value >= 8192) return writeAnyVarint(bytes, at, value);
  if (value >= 64) {
    bytes[at] = (value << 1) | 0x80;
    bytes[at + 1] = value >> 6;
    return at + 2;
  }
  bytes[at] = value << 1;
  return at + 1;
}

function anyVarintBytes(value: number): number {
  const bits =
    Math.abs(value) < WIDE
      ? 32 - Math.clz32((value << 1) ^ (value >> 31))
      : zigzagWide(value).toString(2).length;
  return Math.ceil(bits / 7);
}

function writeAnyVarint(bytes: Buffer, at: number, value: number): number {
  if (value >= WIDE || value <= -WIDE) return writeWideVarint(bytes, at, value);
  let rest = (value << 1) ^ (value >> 31);
  for (; rest > 0x7f; rest >>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

function writeWideVarint(bytes: Buffer, at: number, value: number): number {
  let rest = zigzagWide(value);
  for (; rest > 0x7fn; rest >>= 7n) bytes[at++] = Number(rest & 0x7fn) | 0x80;
  bytes[at] = Number(rest);
  return at + 1;
}

const MAX_VARINT_BYTES = 10;

export class VarintCursor {
  readonly bytes: Buffer;
  position: number;

  constructor(bytes: Buffer, position: number) {
    this.bytes = bytes;
    this.position = position;
  }

  /** Throws at a number that is cut short or past the safe integers. */
  read(): number {
    const { bytes, position } = this;
    // Past the end a byte is undefined, which fails both comparisons.
    let zigzag = bytes[position] as number;
    if (zigzag < 0x80) {
      this.position = position + 1;
    } else {
      const second = bytes[position + 1] as number;
      if (!(second < 0x80)) return this.#readLong();
      zigzag = (zigzag & 0x7f) | (second << 7);
      this.position = position + 2;
    }
    return (zigzag >> 1) ^ -(zigzag & 1);
  }

  #readLong(): number {
    const first = this.#nextByte();
    // The sign bit is left out, so that every safe integer stays exact.
    let magnitude = (first & 0x7f) >> 1;
    for (let count = 1, scale = 64; count < MAX_VARINT_BYTES; count++, scale *= 128) {
      const byte = this.#nextByte();
      magnitude += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      const value = first & 1 ? -magnitude - 1 : magnitude;
      // A small number must leave as an integer, or every position computed from it becomes a float.
      if (magnitude < WIDE) return value | 0;
      if (Number.isSafeInteger(value)) return value;
      break;
    }
    throw new RangeError('a number in a record is too large');
  }

  #nextByte(): number {
    const byte = this.bytes[this.position++];
    if (byte === undefined) throw new RangeError('the records end in the middle of a number');
    return byte;
  }
}
