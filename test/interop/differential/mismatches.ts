import { Keyed, type Tree } from './comparable.js';

/** One place at which two replies disagree. A value is undefined where that reply lacks the element. */
export interface Mismatch {
  /** Such as `topics.partitions.errorCode`. Empty for the reply as a whole. */
  readonly field: string;
  /** The keys or indexes of the list elements on the way there. */
  readonly keys: readonly string[];
  readonly kafka: unknown;
  readonly tailrace: unknown;
  /** The struct that holds the field, in Kafka's reply. */
  readonly within: Tree;
}

type Place = Omit<Mismatch, 'kafka' | 'tailrace'>;

export function mismatches(
  kafka: unknown,
  tailrace: unknown,
  place: Place = { field: '', keys: [], within: {} },
): Mismatch[] {
  if (isList(kafka) && isList(tailrace)) {
    const [theirs, ours] = [elementsOf(kafka), elementsOf(tailrace)];
    return [...new Set([...theirs.keys(), ...ours.keys()])].flatMap((key) =>
      mismatches(theirs.get(key), ours.get(key), { ...place, keys: [...place.keys, key] }),
    );
  }
  if (isStruct(kafka) && isStruct(tailrace)) {
    // The other fields follow from the outcome, so they can be compared only when that is the same.
    const fields = kafka.errorCode === tailrace.errorCode ? Object.keys(kafka) : ['errorCode'];
    return fields.flatMap((name) => {
      const field = place.field ? `${place.field}.${name}` : name;
      return mismatches(kafka[name], tailrace[name], { field, keys: place.keys, within: kafka });
    });
  }
  return kafka === tailrace ? [] : [{ ...place, kafka, tailrace }];
}

export function hasError(reply: unknown): boolean {
  if (isList(reply)) return [...reply.values()].some(hasError);
  return isStruct(reply) && ((reply.errorCode ?? 'NONE') !== 'NONE' || Object.values(reply).some(hasError));
}

function isList(value: unknown): value is unknown[] | Keyed {
  return Array.isArray(value) || value instanceof Keyed;
}

function isStruct(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !isList(value);
}

function elementsOf(list: unknown[] | Keyed): Map<string, unknown> {
  return list instanceof Keyed ? list : new Map(list.map((each, index) => [String(index), each]));
}
