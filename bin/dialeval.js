#!/usr/bin/env node
import { createRequire } from 'node:module';

// An `import` would first read the whole bundle to find what it exports.
const { main } = createRequire(import.meta.url)('../dist/command.cjs');

await main(process.argv.slice(2));
