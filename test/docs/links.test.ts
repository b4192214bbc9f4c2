import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, readPage } from '../support/pages.js';

function pagesUnder(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^(\.|node_modules$|dist$)/.test(entry.name)) return [];
    if (entry.isDirectory()) return pagesUnder(path);
    return path.endsWith('.md') ? path : [];
  });
}

const proseOf = (page) => readPage(page).replace(/```.*?```/gs, '');

/** As GitHub makes them from headings. A repeated one gets a number. */
function anchorsOf(page) {
  const slugs = Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page) {
  const targets = Array.from(proseOf(page).matchAll(/\]\(([^)\s]+)\)/g), ([, target]) => target);
  return targets
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split('#');
      return { page, path: file === '' ? page : join(dirname(page), file), anchor };
    });
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = pagesUnder('.').flatMap(linksOf);
  const isSound = ({ path, anchor }) =>
    existsSync(join(ROOT, path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
  expect(links.length).toBeGreaterThan(300);
  expect(links.filter((link) => !isSound(link))).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  expect(linksOf('README.md').map(({ path }) => path)).toEqual(expect.arrayContaining(pagesUnder('docs')));
});
