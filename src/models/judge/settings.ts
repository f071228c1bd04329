import { type Address, addressOf, type Service } from '../../http/address.js';

export interface JudgeSettings {
  readonly url?: string;
  readonly isUrlFromConfig: boolean;
  readonly model?: string;
  readonly withReasons: boolean;
  readonly concurrency: number;
  readonly timeoutSeconds: number;
  readonly maxTokens?: number;
  readonly maxCalls?: number;
  /** Counts the calls for verdicts, and makes none. */
  readonly isDryRun: boolean;
}

const JUDGE: Service = {
  name: 'judge',
  keyVariable: 'DIALEVAL_JUDGE_KEY',
  flags: { url: '--judge-url', model: '--judge-model', timeout: '--judge-timeout', concurrency: '--judge-concurrency' },
};

/** The address from a flag, else from the environment, else from a config file. There is no default. */
export function judgeAddress({ url, isUrlFromConfig }: JudgeSettings): Address | undefined {
  const trusted = (isUrlFromConfig ? undefined : url) ?? (process.env.DIALEVAL_JUDGE_URL || undefined);
  const text = trusted ?? url;
  return text === undefined ? undefined : addressOf(JUDGE, text, trusted === undefined);
}
