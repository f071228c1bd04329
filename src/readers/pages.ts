import { dirname, resolve } from 'node:path';
import { InputError } from '../errors.js';
import { groupBy } from '../hierarchy/units.js';
import type { Json } from './fields/literals.js';
import { valueAt } from './fields/paths.js';
import { numberOf } from './fields/values.js';
import type { InputFile } from './input-file.js';
import { sourceNames, stemOf } from './io/files.js';

/** How a file's name says that it is a part, as in `traces-page-2`, `part-00001` or `test-00000-of-00004`. */
const PART = /(?:^|[-_. ]+)(?:(?:page|part|shard)[-_ ]?|(?=0\d+-of-))(\d+)([-_]of[-_]\d+)?(?=$|[-_. ])/i;

/** The files of one folder that are parts of one export. They are read as one file, under one name. */
export interface Export {
  readonly key: string;
  /** Left out where only the files' content shows that they are pages. */
  readonly name?: string;
}

/** The export of each file whose name differs from others only in the number of its part, where those count from the start. */
export function exportsAmong(files: readonly string[]): Map<string, Export> {
  const parts = files.flatMap((file) => {
    const [found, number, total = ''] = PART.exec(stemOf(file)) ?? [];
    return found
      ? { file, number: Number(number), total, path: resolve(dirname(file), stemOf(file).replace(PART, '')) }
      : [];
  });
  const exports = [...groupBy(parts, ({ path, total }) => path + total)].filter(
    ([, own]) => own.length > 1 && own.some(({ number }) => number <= 1),
  );
  const names = sourceNames(exports.map(([, [{ path }]]) => `${path}.parts`));
  return new Map(
    exports.flatMap(([key, own], place) => own.map(({ file }) => [file, { key, name: names[place] }] as const)),
  );
}

/** Keeps count of the pages that an API's answers say they are, as Langfuse's do. */
export class Pages {
  private readonly seen = new Map<number, InputFile>();
  private total = 0;

  /** The export of a file that starts with a page of several. */
  static exportOf({ path }: InputFile, document: Json | undefined): Export | undefined {
    return pageOf(document) && { key: resolve(dirname(path)) };
  }

  add(document: Json | undefined, file: InputFile): void {
    const { page, total } = pageOf(document) ?? {};
    if (page === undefined || total === undefined) return;
    const other = this.seen.get(page) ?? file;
    if (other !== file)
      throw new InputError(
        `this and ${other.path} are both page ${page} of an export: put each export into a folder of its own`,
        { file: file.path },
      );
    this.seen.set(page, file);
    this.total = Math.max(this.total, total);
  }

  noteMissing(): void {
    const [first] = this.seen.values();
    if (this.seen.size < this.total)
      first.notes.once(
        `pages are missing: ${this.seen.size} of the export's ${this.total} pages were read (put them all into one folder)`,
      );
  }
}

function pageOf(document: Json | undefined): { page: number; total: number } | undefined {
  const [page, total = 0] = ['meta.page', 'meta.total_pages'].map((path) => numberOf(valueAt(document, path)));
  return page !== undefined && total > 1 ? { page, total } : undefined;
}
