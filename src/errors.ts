/** A place in the user's input. `line` counts from 1. */
export interface Location {
  file: string;
  line?: number;
}

/** A failure that is not a bug. Its message says where, what, and what to do. */
export abstract class DialevalError extends Error {
  abstract readonly exitCode: 2 | 3;
}

/** Bad usage or bad input. */
export class InputError extends DialevalError {
  override readonly name = 'InputError';
  readonly exitCode = 2;

  constructor(
    readonly problem: string,
    readonly location?: Location,
  ) {
    super(location ? `${describeLocation(location)}: ${problem}` : problem);
  }
}

/** The machine cannot do the job: a model, a device, the network or the disk. */
export class EnvironmentError extends DialevalError {
  override readonly name = 'EnvironmentError';
  readonly exitCode = 3;
}

export function describeLocation({ file, line }: Location): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
