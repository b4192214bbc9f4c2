import { isIP } from 'node:net';
import { TailraceError } from '@tailrace/errors';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const SELF = ["'self'"];
const NONE = ["'none'"];

export const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // No string can become markup, whatever a record holds.
    requireTrustedTypesFor: ["'script'"],
  },
  referrerPolicy: 'same-origin',
  // It would bind every other port of this host too.
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
});

/** Stops DNS rebinding, where a stranger's name is pointed at the console. An address cannot be pointed elsewhere. */
export function checkHost(names: readonly string[]): MiddlewareHandler {
  const allowed = new Set(['localhost', ...names.map((name) => name.toLowerCase())]);
  return async (c, next) => {
    const { hostname } = new URL(c.req.url);
    const isAddress = isIP(hostname.replace(/^\[|]$/g, '')) !== 0;
    if (isAddress || allowed.has(hostname) || allowed.has(hostname.replace(/^[^.]+/, '*'))) return next();
    return c.text(`This console does not answer to ${hostname}. Add the name to its --allowed-hosts.\n`, 403);
  };
}

/** Stops other sites, and other ports of this host, from acting through a visitor's browser. */
export const checkOrigin: MiddlewareHandler = async (c, next) => {
  const origin = c.req.header('origin');
  const site = c.req.header('sec-fetch-site') ?? 'none';
  // Browsers leave the origin out of a page's reads from its own site. The scheme differs behind a proxy that ends TLS.
  const isOwn =
    origin === undefined ? isRead(c.req.method) : origin.replace(/^https?:\/\//, '') === c.req.header('host');
  if (!isOwn || (site !== 'same-origin' && site !== 'none'))
    throw new TailraceError('NOT_AUTHORIZED', "Only the console's own pages may call it.");
  c.header('cache-control', 'no-store');
  await next();
};

export function isRead(method: string): boolean {
  return method === 'GET' || method === 'HEAD';
}
