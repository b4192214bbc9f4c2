/** Keeps a map to `maxSize` entries. The one that was set longest ago gives way. */
export function setLatest<Value>(map: Map<string, Value>, key: string, value: Value, maxSize: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > maxSize) map.delete(map.keys().next().value as string);
}
