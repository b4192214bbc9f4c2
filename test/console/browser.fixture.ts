import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { startConsole } from '@tailrace/console';
import { type ClusterOptions, startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import axe from 'axe-core';
import pino from 'pino';
import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';

const WAIT_MS = 20_000;

function findChromium() {
  const candidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  const path = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!path) throw new Error('Install Chromium, or set CHROMIUM to the path of its program.');
  return path;
}

/** A real cluster with its console, and a browser. Call it at the top of a file, whose tests then share them. */
export async function startWorld(options: ClusterOptions = {}) {
  const [cluster, browser] = await Promise.all([
    startCluster({ size: 3, ...options }),
    chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] }),
  ]);
  const { brokers, tls } = cluster.clientOptions;
  const log: string[] = [];
  const https = options.security && (await cluster.issueCertificate('console'));
  const served = await startConsole({
    host: '127.0.0.1',
    port: 0,
    cluster: { brokers, tls },
    authenticates: Boolean(options.security),
    https: https && { cert: https.cert, key: https.key },
    logger: pino({ level: 'trace' }, { write: (line) => log.push(line) }),
  });
  const admin = new Admin(cluster.clientOptions);
  const producer = new Producer(cluster.clientOptions);
  afterAll(async () => {
    await Promise.all([browser.close(), served.close(), admin.close(), producer.close()]);
    await cluster.close();
  });

  /** A page in a browser profile of its own. The test fails if it logs an error or asks another origin for anything. */
  async function open(path: string, contextOptions: BrowserContextOptions = {}) {
    const context = await browser.newContext({
      baseURL: served.url,
      viewport: { width: 1280, height: 800 },
      ignoreHTTPSErrors: true,
      ...contextOptions,
    });
    context.setDefaultTimeout(WAIT_MS);
    const faults: string[] = [];
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== served.url) faults.push(`A request to ${request.url()}`);
    });
    context.on('weberror', (thrown) => faults.push(String(thrown.error().stack)));
    context.on('console', (message) => {
      // Chromium also logs each refusal by the API, which is the page's to show.
      const isRefusal =
        message.location().url.includes('/api/') && /status of (4\d\d|503)/.test(message.text());
      if (message.type() === 'error' && !isRefusal) faults.push(message.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(path);
    return page;
  }

  return { cluster, admin, producer, served, log, open };
}

/** Waits for the text of what the locator finds, with each run of white space as one space. */
export function textOf(locator: Locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim());
}

/** Runs axe on the page as it stands. With SCREENSHOTS set to a folder, it also saves the page there in both themes. */
export async function inspect(page: Page, name: string) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);

  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
  }
}
