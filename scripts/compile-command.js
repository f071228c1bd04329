// Scores a small file, and saves the code that V8 has compiled for the bundled command by then.
import { writeFileSync } from 'node:fs';
import { COMPILED, loadCommand } from '../bin/bundle.js';

const { main, script } = loadCommand();
await main(['score', 'examples/support-bots.jsonl', '--preset', 'lexical']);
writeFileSync(COMPILED, script.createCachedData());
