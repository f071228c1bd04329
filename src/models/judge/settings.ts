import { InputError } from '../../errors.js';

export interface JudgeSettings {
  readonly url?: string;
  /** Anyone who can open a pull request can edit a config file, so its address gets no key. */
  readonly isUrlFromConfig: boolean;
  readonly model?: string;
  readonly withReasons: boolean;
  readonly concurrency: number;
  readonly timeoutSeconds: number;
  readonly maxTokens?: number;
  readonly maxCalls?: number;
  /** Counts the calls for verdicts, and makes none. */
  readonly isDryRun: boolean;
  /** For what the server says, which may repeat the user's texts. */
  readonly maskPersonalData: (text: string) => string;
}

/** Where chat completions are asked for, and the key that may go there. */
export interface Address {
  readonly url: URL;
  readonly key?: string;
  readonly isFromConfig: boolean;
}

/** The address from a flag, else from the environment, else from a config file. There is no default. */
export function addressOf({ url: given, isUrlFromConfig }: JudgeSettings): Address | undefined {
  const trusted = (isUrlFromConfig ? undefined : given) ?? (process.env.DIALEVAL_JUDGE_URL || undefined);
  const text = trusted ?? given;
  if (text === undefined) return undefined;
  // Neither message repeats the address, which may hold a secret.
  if (!/^\s*https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InputError("the judge's address must start with http:// or https://, as in http://localhost:8080/v1");
  const url = new URL(text);
  if (url.username || url.password)
    throw new InputError("the judge's address must hold no name or password (put the key in DIALEVAL_JUDGE_KEY)");
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');
  return trusted === undefined ? { url, isFromConfig: true } : { url, key: keyOf(), isFromConfig: false };
}

function keyOf(): string | undefined {
  const key = process.env.DIALEVAL_JUDGE_KEY?.trim();
  if (key && !/^[!-~]+$/.test(key))
    throw new InputError('DIALEVAL_JUDGE_KEY must hold the key alone, with no spaces, line breaks or accents');
  return key || undefined;
}
