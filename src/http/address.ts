/** The address of an OpenAI-compatible server, and the rules for its key. */
import { InputError } from '../errors.js';

/** What a server is used for, and what its messages should tell the user to change. */
export interface Service {
  /** As in "the judge". */
  readonly name: string;
  readonly keyVariable: string;
  readonly flags: Readonly<Record<'url' | 'model' | 'timeout' | 'concurrency', string>>;
}

/** Where chat completions are asked for, and the key that may go there. */
export interface Address {
  readonly service: Service;
  readonly url: URL;
  readonly key?: string;
  /** Anyone who can open a pull request can edit a config file, so its address gets no key. */
  readonly isFromConfig: boolean;
}

export function addressOf(service: Service, text: string, isFromConfig: boolean): Address {
  const { name, keyVariable } = service;
  // No message repeats the address, which may hold a secret.
  if (!/^\s*https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InputError(`the ${name}'s address must start with http:// or https://, as in http://localhost:8080/v1`);
  const url = new URL(text);
  if (url.username || url.password)
    throw new InputError(`the ${name}'s address must hold no name or password (put the key in ${keyVariable})`);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');
  const key = (!isFromConfig && process.env[keyVariable]?.trim()) || undefined;
  if (key && !/^[!-~]+$/.test(key))
    throw new InputError(`${keyVariable} must hold the key alone, with no spaces, line breaks or accents`);
  return { service, url, key, isFromConfig };
}

/** A shorter key is a placeholder, and hiding it would only garble the words that hold its letters. */
const SHORTEST_SECRET = 5;
/** A server may repeat the key in part, or with some signs escaped, so any stretch of it that is this long is hidden. */
const KEY_STRETCH = 10;

export function withoutKey(text: string, key = ''): string {
  if (key.length < SHORTEST_SECRET) return text;
  const length = Math.min(KEY_STRETCH, key.length);
  const signs = text.split('');
  for (let start = 0; start + length <= text.length; start++)
    if (key.includes(text.slice(start, start + length))) signs.fill('\0', start, start + length);
  return signs.join('').replace(/\0+/g, '[key]');
}
