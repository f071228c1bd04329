// Writes each option's help into the built type declarations, so that an editor shows it beside the option's name.
import { readFileSync, writeFileSync } from 'node:fs';
import { OPTIONS } from '../dist/commands/options/tables.js';

const FILE = 'dist/commands/options/tables.d.ts';

const [before, declared] = readFileSync(FILE, 'utf8').split(/(?=^export declare const OPTIONS\b)/m);
let table;
const described = declared.replace(/^( {4}| {8})(\w+):/gm, (line, indent, name) => {
  if (indent.length === 8) return `${indent}/** ${table[name].help} */\n${line}`;
  table = OPTIONS[name];
  return line;
});
writeFileSync(FILE, before + described);
