import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/**
 * The layers of docs/architecture.md: `files` may import none of `folders`, and nothing that matches `others`.
 * @param {string} files
 * @param {string[]} folders
 * @param {string[]} others
 * @returns {import('eslint').Linter.Config}
 */
const layer = (files, folders, others = []) => {
  const message = 'This layer may not import that one; see docs/architecture.md.';
  const patterns = [`^(\\.\\./)+(${folders.join('|')})/`, ...others];
  const dynamic = patterns.map((pattern) => `ImportExpression[source.value=/${pattern.replaceAll('/', '\\u002F')}/]`);
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns: patterns.map((regex) => ({ regex, message })) }],
      'no-restricted-syntax': ['error', ...dynamic.map((selector) => ({ selector, message }))],
    },
  };
};

const IO = ['^node:', '/(config|transport|client)/', '^nats$'];

export default defineConfig(
  { ignores: ['dist', '**/node_modules', 'test/apps/.copies'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] },
  },
  {
    files: ['{protocol,machines,actors,shim,sim}/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['test/**/*.jsx', 'test/apps/pages/**/*.js'], languageOptions: { globals: globals.browser } },
  layer('protocol/**', ['machines', 'actors', 'shim', 'sim'], IO),
  layer('protocol/{config,transport,client}/**', ['machines', 'actors', 'shim', 'sim']),
  layer('machines/**', ['actors', 'shim', 'sim'], IO),
  layer('actors/**', ['shim', 'sim']),
  layer('shim/**', ['machines', 'actors', 'sim']),
  layer('shim/cli/**', ['machines']),
  layer('shim/library/**', ['sim']),
  layer('sim/**', ['shim']),
  {
    files: ['machines/**'],
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'crypto', 'setTimeout', 'setInterval', 'process'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);
