import { InputError } from '../../errors.js';
import { LIMITS, nestedTooDeep, recordTooLong } from '../limits.js';

/** Cuts a stream of JSON into its outermost objects, each with its line, so that no more than one is ever held. */
export class JsonSplitter {
  private line = 1;
  private inArray = false;
  private inComment = false;
  private quote = '';
  private escaped = false;
  private previous = '';
  /** The object that is open: its brackets so far, its first line, and its text in earlier chunks. */
  private depth = 0;
  private startLine = 1;
  private held = '';

  constructor(private readonly file: string) {}

  *split(chunk: string): Generator<{ line: number; source: string }> {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk[at];
      if (character === '\n') {
        if (this.quote)
          throw this.problem('a text is not closed on its line: add the missing quote, or write a line break as \\n');
        this.line++;
        this.inComment = false;
      } else if (this.quote) {
        if (character === this.quote && !this.escaped) this.quote = '';
        this.escaped = character === '\\' && !this.escaped;
      } else if (this.inComment) {
        continue;
      } else if (character === '/' || character === '`') {
        this.inComment = this.previous === character;
      } else if (this.depth === 0) {
        if (this.opensRow(character)) start = at;
      } else if (character === '"' || character === "'") {
        this.quote = character;
      } else if (character === '{' || character === '[') {
        if (++this.depth > LIMITS.nesting) throw nestedTooDeep({ file: this.file, line: this.line });
      } else if ((character === '}' || character === ']') && --this.depth === 0) {
        yield { line: this.startLine, source: this.held + chunk.slice(start, at + 1) };
        this.held = '';
      }
      this.previous = character;
    }
    if (this.depth > 0) this.held += chunk.slice(start);
    if (this.held.length > LIMITS.record) throw recordTooLong({ file: this.file, line: this.startLine });
  }

  end(): void {
    if (this.depth === 0 && !this.inArray) return;
    const line = this.depth > 0 ? this.startLine : this.line;
    throw this.problem(
      'the JSON stops before its closing bracket: the file is cut short, or a bracket is missing',
      line,
    );
  }

  /** Takes a character between rows. */
  private opensRow(character: string): boolean {
    if (character === '{' || (character === '[' && this.inArray)) {
      this.depth = 1;
      this.startLine = this.line;
      return true;
    }
    if (character === (this.inArray ? ']' : '[')) this.inArray = !this.inArray;
    else if (!/[\s,]/.test(character)) {
      throw this.problem(`found ${JSON.stringify(character)} where a row should start: each has to be a JSON object`);
    }
    return false;
  }

  private problem(text: string, line = this.line): InputError {
    return new InputError(text, { file: this.file, line });
  }
}
