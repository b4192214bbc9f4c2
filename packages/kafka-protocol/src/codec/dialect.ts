import type { FieldSpec, WireType } from './schema.js';

/** What a schema is compiled for. Flexible versions have varint lengths, and tagged fields after each struct. */
export interface Dialect {
  readonly version: number;
  readonly flexible: boolean;
}

/** The fields of a struct that one version has. */
export function fieldsIn({ fields }: Extract<WireType, { kind: 'struct' }>, { version }: Dialect) {
  const plain: { name: string; spec: FieldSpec }[] = [];
  const tagged: { name: string; spec: FieldSpec; tag: number }[] = [];
  for (const [name, spec] of fields) {
    if (version < spec.minVersion || version > spec.maxVersion) continue;
    if (spec.tag === undefined) plain.push({ name, spec });
    else tagged.push({ name, spec, tag: spec.tag });
  }
  return { plain, tagged };
}
