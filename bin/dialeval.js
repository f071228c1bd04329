#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { COMPILED, loadCommand } from './bundle.js';

await loadCommand(readFileSync(COMPILED)).main(process.argv.slice(2));
