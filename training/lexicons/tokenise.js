// Turns a JSON list of texts on stdin into a JSON list of their tokens, so that training sees what scoring sees.
import { json } from 'node:stream/consumers';
import { isWord, wordsOf } from '../../dist/text/words.js';

const texts = await json(process.stdin);
const tokens = texts.map((text) => wordsOf(text).tokens.map((token) => (isWord(token) ? token : null)));
process.stdout.write(JSON.stringify(tokens));
