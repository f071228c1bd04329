import { describe, test } from '@jest/globals';
import { describeFile } from '../../src/models/hub/requests.js';
import { isHubOffline } from '../../src/models/hub/settings.js';

const hasHub = Boolean(
  !isHubOffline() && (await describeFile('FacebookAI/roberta-base', 'main', 'config.json').catch(() => undefined)),
);

/** For tests that download published checkpoints. */
export const testWithHub = hasHub ? test : test.skip;
export const describeWithHub = hasHub ? describe : describe.skip;
