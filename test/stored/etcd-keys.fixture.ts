// Through etcd's own HTTP gateway, so that nothing of ours comes between a set and the store.
const encode = (text) => Buffer.from(text).toString('base64');
const decode = (text) => Buffer.from(text, 'base64').toString();

async function call(etcd, method, request) {
  const response = await fetch(`${etcd.url}/v3/kv/${method}`, {
    method: 'POST',
    body: JSON.stringify(request),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export async function dumpKeys(etcd) {
  const { kvs } = await call(etcd, 'range', { key: encode('\0'), range_end: encode('\0') });
  return Object.fromEntries(kvs.map(({ key, value }) => [decode(key), decode(value)]));
}

export async function putKeys(etcd, keys) {
  const puts = Object.entries(keys).map(([key, value]) => ({ key: encode(key), value: encode(value) }));
  await Promise.all(puts.map((put) => call(etcd, 'put', put)));
}
