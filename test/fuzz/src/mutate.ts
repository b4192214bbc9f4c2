import type { SeededRandom } from '@tailrace/platform/simulated';

const NOISE_SHARE = 0.03;
const MAX_NOISE_BYTES = 128;

const hex = (list: string) => list.split(' ').map((digits) => Buffer.from(digits, 'hex'));
const FIXED = hex(
  '00 01 7f 80 ff 0000 7fff 8000 ffff 00000000 00010000 00ffffff 7fffffff 80000000 ffffffff ' +
    '001fffffffffffff 0020000000000000 7fffffffffffffff 8000000000000000 ffffffffffffffff 7ff0000000000000 41d0000000000000',
);
const VARINTS = hex('00 01 8000 ff7f ffff3f feffffff07 ffffffff0f feffffffffffff1f ffffffffffffffffff01');
/** The edges of integers and floats, in both byte orders. */
const EDGES = [...FIXED, ...FIXED.map((bytes) => Buffer.from(bytes).reverse()), ...VARINTS];

type Edit = (bytes: Buffer, at: number, random: SeededRandom) => Buffer;

function splice(bytes: Buffer, at: number, removedCount: number, added: Buffer): Buffer {
  return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removedCount)]);
}

function inPlace(change: (byte: number, random: SeededRandom) => number): Edit {
  return (bytes, at, random) => {
    bytes[at] = change(bytes[at] ?? 0, random);
    return bytes;
  };
}

/** These keep the layout, so that the decoder goes on past them. */
const OVERWRITES: Edit[] = [
  inPlace((byte, random) => byte ^ (1 << random.below(8))),
  inPlace((byte, random) => byte + random.pick([-2, -1, 1, 2])),
  inPlace((_, random) => random.below(256)),
  (bytes, at, random) => {
    random.pick(EDGES).copy(bytes, at);
    return bytes;
  },
];

const SHIFTS: Edit[] = [
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, random) => splice(bytes, at, 1 + random.below(16), Buffer.alloc(0)),
  (bytes, at, random) => splice(bytes, at, 1, random.pick(VARINTS)),
  (bytes, at, random) => splice(bytes, at, 0, random.bytes(1 + random.below(8))),
  (bytes, at, random) => splice(bytes, at, 0, bytes.subarray(at, at + 1 + random.below(64))),
];

/** A copy with a few edits, or now and then random bytes in its place. */
export function mutate(random: SeededRandom, valid: Buffer): Buffer {
  if (random.chance(NOISE_SHARE)) return random.bytes(random.below(MAX_NOISE_BYTES));
  let bytes: Buffer = Buffer.from(valid);
  do {
    const edit = random.pick(random.chance(0.75) ? OVERWRITES : SHIFTS);
    bytes = edit(bytes, random.below(bytes.length), random);
  } while (random.chance(0.4));
  return bytes;
}

export function mutantsOf(corpus: readonly Buffer[]): (random: SeededRandom) => Buffer {
  return (random) => mutate(random, random.pick(corpus));
}

const WILD_NUMBERS = [0, 1, 2, 3, 5, 61, 4096, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 1e300];
const WILD_VALUES = [undefined, null, true, '', '../..', '1', [], [null], {}];

/** JSON with some values replaced, dropped or repeated, or now and then with its bytes edited. */
export function mutateJson(random: SeededRandom, valid: Buffer): Buffer {
  if (random.chance(0.1)) return mutate(random, valid);
  let value: unknown = JSON.parse(valid.toString());
  do value = mutateValue(random, value);
  while (random.chance(0.3));
  return Buffer.from(JSON.stringify(value) ?? '');
}

function mutateValue(random: SeededRandom, value: unknown): unknown {
  if (typeof value === 'number' && random.chance(0.8))
    return random.chance(0.5) ? value + random.pick([-1, 1]) : random.pick(WILD_NUMBERS);
  if (typeof value !== 'object' || value === null || random.chance(0.05)) return random.pick(WILD_VALUES);
  if (!Array.isArray(value)) {
    const [key, field] = random.pick(Object.entries(value)) ?? ['extra', 0];
    return { ...value, [key]: mutateValue(random, field) };
  }
  const at = random.below(value.length);
  if (random.chance(0.1)) return value.toSpliced(at, 1);
  if (random.chance(0.1)) return [...value, value[at]];
  return value.toSpliced(at, 1, mutateValue(random, value[at]));
}
