import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Imports run one way: a folder may import those of later rows, and itself. */
const LAYERS = [
  ['cli'],
  ['commands'],
  ['reports'],
  ['analysis', 'bots'],
  ['scoring'],
  ['readers', 'metrics'],
  ['models'],
  ['http'],
  ['text'],
  ['hierarchy'],
  ['stats'],
];

const OPENS_FILES = {
  regex: '^(node:)?fs(/|$)|/readers/(read\\.js|io/|containers/|side-files/)|/scoring/(load\\.js|saved/|submissions/)',
  allowTypeImports: true,
  message: 'analysis opens no files: let the command read them.',
};

const oneWayImports = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const barred = LAYERS.slice(0, depth + 1)
      .flat()
      .filter((other) => other !== folder);
    const patterns = barred.map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      message: `${folder} lies below ${other}.`,
    }));
    if (folder === 'analysis') patterns.push(OPENS_FILES);
    return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
  }),
);

export default defineConfig(
  { ignores: ['dist', '.*/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  oneWayImports,
  {
    files: ['src/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^\\./cli/', message: 'The library needs no command line.' }] },
      ],
    },
  },
);
