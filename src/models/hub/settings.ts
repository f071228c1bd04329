import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { EnvironmentError } from '../../errors.js';

// The variables of Python's `huggingface_hub`, with its defaults.

const IS_ON = /^(1|on|yes|true)$/i;

function pathIn(variable: string): string | undefined {
  const path = process.env[variable];
  return path ? resolve(path.replace(/^~(?=$|[\\/])/, homedir())) : undefined;
}

export function userCacheFolder(): string {
  return pathIn('XDG_CACHE_HOME') ?? join(homedir(), '.cache');
}

function hubHome(): string {
  return pathIn('HF_HOME') ?? join(userCacheFolder(), 'huggingface');
}

export function hubCacheFolder(): string {
  return pathIn('HF_HUB_CACHE') ?? pathIn('HUGGINGFACE_HUB_CACHE') ?? join(hubHome(), 'hub');
}

export function hubEndpoint(): string {
  const endpoint = process.env.HF_ENDPOINT?.trim() || 'https://huggingface.co';
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new EnvironmentError(`HF_ENDPOINT must be an address that starts with https:// (found "${endpoint}")`);
  }
  return endpoint.replace(/\/+$/, '');
}

/** `HF_TOKEN`, or what `hf auth login` saved, unless the user has asked that no token be sent. */
export function hubToken(): string | undefined {
  if (IS_ON.test(process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN ?? '')) return undefined;
  const saved = pathIn('HF_TOKEN_PATH') ?? join(hubHome(), 'token');
  return process.env.HF_TOKEN?.trim() || (existsSync(saved) && readFileSync(saved, 'utf8').trim()) || undefined;
}

export function isHubOffline(): boolean {
  return IS_ON.test(process.env.HF_HUB_OFFLINE || process.env.TRANSFORMERS_OFFLINE || '');
}
