import { parseSync, Visitor } from 'oxc-parser';

/**
 * Every module that a TypeScript file names, types and lazy loads included, with the place of the quoted name.
 * @param {string} path
 * @param {string} text
 */
export function importsOf(path, text) {
  const { program, errors } = parseSync(path, text);
  if (errors[0]) throw new Error(`${path} cannot be parsed: ${errors[0].message}`);

  /** @type {{ specifier: string, start: number, end: number }[]} */
  const found = [];
  /** @param {import('oxc-parser').Node | null | undefined} node */
  const add = (node) => {
    if (node?.type !== 'Literal' || typeof node.value !== 'string') return;
    found.push({ specifier: node.value, start: node.start, end: node.end });
  };
  new Visitor({
    ImportDeclaration: ({ source }) => add(source),
    ImportExpression: ({ source }) => add(source),
    ExportAllDeclaration: ({ source }) => add(source),
    ExportNamedDeclaration: ({ source }) => add(source),
    TSImportType: ({ source }) => add(source),
    CallExpression: ({ callee, arguments: [first] }) => {
      if (callee.type === 'Identifier' && callee.name === 'require') add(first);
    },
  }).visit(program);
  return found;
}
