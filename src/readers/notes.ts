import type { Observer } from '../observer.js';

/** Notes on one file. One that arises on many rows is given once, with its count and its first line. */
export class FileNotes {
  private readonly given = new Set<string>();
  private readonly counted = new Map<string, { count: number; line: number | undefined; example: string }>();
  /** The line of the record that is being read. */
  line: number | undefined;

  constructor(
    private readonly path: string,
    private readonly observer: Observer,
  ) {}

  readonly once = (message: string): void => {
    if (!this.given.has(message)) this.observer.note(`${this.path}: ${message}`);
    this.given.add(message);
  };

  count(what: string, example: string | (() => string) = '', line = this.line): void {
    const entry = this.counted.get(what);
    if (entry) entry.count++;
    else this.counted.set(what, { count: 1, line, example: typeof example === 'string' ? example : example() });
  }

  flush(): void {
    for (const [what, { count, line, example }] of this.counted) {
      const first = [line === undefined ? '' : `on line ${line}`, example].filter(Boolean).join(': ');
      this.once(`${what}: ${count}${first && ` (the first ${first})`}`);
    }
    this.counted.clear();
  }
}
