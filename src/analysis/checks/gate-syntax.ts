import { InputError } from '../../errors.js';

export const COMPARISONS = {
  '>=': (value: number, threshold: number) => value >= threshold,
  '<=': (value: number, threshold: number) => value <= threshold,
  '>': (value: number, threshold: number) => value > threshold,
  '<': (value: number, threshold: number) => value < threshold,
};

export interface Gate {
  /** As the user wrote it. */
  text: string;
  /** Every system, if left out. */
  system?: string;
  metric: string;
  /** From 0 to 1, for a gate on turns: 0 is `min` and 1 is `max`. */
  quantile?: number;
  comparison: keyof typeof COMPARISONS;
  threshold: number;
}

/** Quotes may enclose all of a name or a part, as in `rating."Overall (1-5)"`. Within them, `""` is a quote. */
const NAME = String.raw`(?:"[^"]*"|[^":()<>=!])+`;
const SUBJECT = new RegExp(
  String.raw`^(?:(?<system>${NAME}):)?(?:(?<plain>${NAME})|\s*(?<summary>[\w.]+)\s*\((?<inner>${NAME})\)\s*)$`,
);
const BOUND = /(?<comparison>[<>]=?)\s*(?<threshold>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*$/i;

/** Reads `[SYSTEM:]METRIC>=NUMBER`, where METRIC may stand inside `min()`, `max()` or `pNN()`. */
export function parseGate(text: string): Gate {
  const bound = BOUND.exec(text);
  const subject = bound && SUBJECT.exec(text.slice(0, bound.index))?.groups;
  if (!bound?.groups || !subject) {
    const hint = /[<>=]/.test(text) ? '' : '; quote it, or the shell takes > and < for redirections';
    throw new InputError(
      `cannot read the gate '${text}': write it like 'bertscore>=0.85', 'max(repetition)<=0.5' or 'v2:p05(length)>3'${hint}`,
    );
  }
  const { system, plain, summary, inner } = subject as Partial<Record<string, string>>;
  return {
    text,
    system: system === undefined ? undefined : unquote(system),
    metric: unquote(plain ?? inner ?? ''),
    quantile: summary === undefined ? undefined : quantileOf(summary, text),
    comparison: bound.groups.comparison as Gate['comparison'],
    threshold: Number(bound.groups.threshold),
  };
}

function unquote(name: string): string {
  return name.trim().replace(/"((?:[^"]|"")*)"/g, (_, quoted: string) => quoted.replaceAll('""', '"'));
}

function quantileOf(summary: string, text: string): number {
  if (summary === 'min') return 0;
  if (summary === 'max') return 1;
  const percent = /^p\d+(\.\d+)?$/.test(summary) ? Number(summary.slice(1)) : Infinity;
  if (percent <= 100) return percent / 100;
  throw new InputError(`the gate '${text}' uses ${summary}(): use min(), max() or a percentile from p00() to p100()`);
}
