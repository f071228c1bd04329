import { cemBlocks } from './cem.js';
import type { BinaryContainer, TextContainer } from './container.js';
import { csv, tsv, unquotedTsv } from './csv.js';
import { inspectArchive } from './inspect-archive.js';
import { json, jsonLines } from './json.js';
import { plainText } from './plain-text.js';
import { arrow, parquet } from './typed-tables/index.js';
import { xlsx } from './xlsx.js';

/** The file types. The first that recognises a file reads it. */
export const BINARY_CONTAINERS: readonly BinaryContainer[] = [inspectArchive, xlsx, parquet, arrow];
export const TEXT_CONTAINERS: readonly TextContainer[] = [jsonLines, json, cemBlocks, tsv, csv, unquotedTsv, plainText];
