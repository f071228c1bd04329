import type { Output } from '../table.js';

type Writer = (output: Output) => Iterable<string>;

export const FORMATS = {
  table: async () => (await import('./terminal.js')).terminal,
  json: async () => (await import('./json.js')).json,
  csv: async () => (await import('./csv.js')).csv,
  markdown: async () => (await import('./markdown.js')).markdown,
  latex: async () => (await import('./latex.js')).latex,
} satisfies Record<string, () => Promise<Writer>>;

export type Format = keyof typeof FORMATS;
