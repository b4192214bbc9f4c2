const SEED = 0x9747b28c;
const MULTIPLIER = 0x5bd1e995;

/** The partition that Kafka's Java client gives this key. */
export function partitionOfKey(key: string | Uint8Array, partitionCount: number): number {
  return (murmur2(key) & 0x7fffffff) % partitionCount;
}

/** Kafka's `Utils.murmur2`, a signed 32-bit number. A string is hashed as its UTF-8. */
export function murmur2(key: string | Uint8Array): number {
  return typeof key === 'string' ? hashString(key) : hashBytes(key);
}

function hashBytes(bytes: Uint8Array): number {
  const { length } = bytes;
  let hash = SEED ^ length;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    const low = (bytes[at] as number) | ((bytes[at + 1] as number) << 8);
    hash = mix(hash, low | ((bytes[at + 2] as number) << 16) | ((bytes[at + 3] as number) << 24));
  }
  let tail = 0;
  for (let shift = 0; at < length; at++, shift += 8) tail |= (bytes[at] as number) << shift;
  return finish(hash, tail, length);
}

/** Takes the characters for bytes, and starts again if one turns out not to be ASCII. */
function hashString(text: string): number {
  const { length } = text;
  let hash = SEED ^ length;
  let word = 0;
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) return hashBytes(Buffer.from(text));
    word |= code << ((at & 3) << 3);
    if ((at & 3) === 3) {
      hash = mix(hash, word);
      word = 0;
    }
  }
  return finish(hash, word, length);
}

function mix(hash: number, word: number): number {
  const spread = Math.imul(word, MULTIPLIER);
  return Math.imul(hash, MULTIPLIER) ^ Math.imul(spread ^ (spread >>> 24), MULTIPLIER);
}

function finish(hash: number, tail: number, length: number): number {
  const whole = length & 3 ? Math.imul(hash ^ tail, MULTIPLIER) : hash;
  const spread = Math.imul(whole ^ (whole >>> 13), MULTIPLIER);
  return spread ^ (spread >>> 15);
}
