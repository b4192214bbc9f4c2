import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { type Handler, Hono } from 'hono';
import { etag } from 'hono/etag';
import { getMimeType } from 'hono/utils/mime';

/** Serves the bundled files from memory. Any other path is one of the app's, which routes in the browser. */
export async function readPages(): Promise<Hono> {
  // The package that this runs from, bundled or not, says where its pages are.
  const page = createRequire(import.meta.url).resolve('#console-page');
  const pages = new Hono().use(etag());
  for (const name of await readdir(dirname(page)))
    pages.get(`/${name}`, await file(join(dirname(page), name)));
  return pages.get('*', await file(page));
}

async function file(path: string): Promise<Handler> {
  const bytes = new Uint8Array(await readFile(path));
  const type = getMimeType(basename(path)) ?? 'application/octet-stream';
  return (c) => c.body(bytes, 200, { 'content-type': type, 'cache-control': 'no-cache' });
}
