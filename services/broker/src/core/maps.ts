export function setOrDelete<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

export function dropOldest(collection: Set<string> | Map<string, unknown>, maxSize: number): void {
  for (const key of collection.keys()) {
    if (collection.size <= maxSize) return;
    collection.delete(key);
  }
}

export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}
