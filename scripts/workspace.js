import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const SCOPE = '@tailrace/';
export const CLIENTS = ['producer', 'consumer', 'admin'];

/**
 * @typedef {object} Manifest
 * @property {string} name
 * @property {string} [version]
 * @property {string} [description]
 * @property {string} [types]
 * @property {Record<string, string>} [engines]
 * @property {Record<string, string>} [exports]
 * @property {Record<string, string>} [dependencies]
 * @property {Record<string, string>} [devDependencies]
 *
 * @typedef {object} WorkspacePackage
 * @property {string} name Without the scope.
 * @property {string} folder
 * @property {Manifest} manifest
 */

/**
 * @param {string} folder
 * @returns {Manifest}
 */
export function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

/**
 * @param {string} root
 * @returns {WorkspacePackage[]}
 */
export function readWorkspace(root) {
  return ['packages', 'services']
    .flatMap((group) =>
      readdirSync(join(root, group)).map((name) => ({ name, folder: join(root, group, name) })),
    )
    .filter(({ folder }) => existsSync(join(folder, 'package.json')))
    .map(({ name, folder }) => ({ name, folder, manifest: readManifest(folder) }));
}

/**
 * `@scope/name/sub` gives `@scope/name`, and `name/sub` gives `name`.
 * @param {string} specifier
 */
export function packageOf(specifier) {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/**
 * @param {string} specifier
 * @param {WorkspacePackage[]} workspace
 */
export function compiledFileOf(specifier, workspace) {
  const name = packageOf(specifier);
  const owner = workspace.find(({ manifest }) => manifest.name === name);
  const file = owner?.manifest.exports?.[`.${specifier.slice(name.length)}`];
  if (!owner || !file) throw new Error(`No workspace package exports ${specifier}.`);
  return join(owner.folder, file);
}
