import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The layers that each layer may import. */
const layers = {
  core: [],
  stats: ['core'],
  analysis: ['core', 'stats'],
  studies: ['core', 'stats', 'analysis'],
  adapters: ['core'],
  engine: ['core', 'adapters', 'analysis'],
  report: ['core', 'adapters', 'engine'],
  workflows: ['core', 'adapters', 'engine'],
  services: ['core', 'stats', 'analysis', 'studies', 'adapters', 'engine', 'report', 'workflows'],
};

const withoutIo = ['core', 'stats', 'analysis', 'studies'];
const io = String.raw`^(@temporalio/|@electric-sql/|(kafkajs|pg|ollama|openai|undici)$|node:(fs|net|http|child_process))`;

function importRules([layer, allowed]) {
  const others = Object.keys(layers).filter((name) => name !== layer && !allowed.includes(name));
  const patterns = [];

  if (others.length > 0) {
    patterns.push({
      regex: String.raw`^(\.\./)+(?!${[layer, ...allowed].join('/|')}/)(${others.join('|')})/`,
      message: `${layer} may import only: ${allowed.join(', ') || 'itself'}.`,
    });
  }
  if (withoutIo.includes(layer)) patterns.push({ regex: io, message: `${layer} does no I/O.` });

  return { files: [`${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default tseslint.config(
  { ignores: ['dist', '.murmur', 'reports'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-nested-ternary': 'error',
      eqeqeq: 'error',
    },
  },
  {
    files: Object.keys(layers).map((layer) => `${layer}/**/*.{ts,tsx}`),
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['services/dashboard/web/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: '[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]',
          message: "A model's text must stay text.",
        },
      ],
    },
  },
  { files: ['tests/**'], languageOptions: { globals: globals.jest } },
  ...Object.entries(layers).map(importRules),
);
