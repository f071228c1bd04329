import { test } from '@jest/globals';
import { describeFile } from '../../src/models/hub/requests.js';
import { isHubOffline } from '../../src/models/hub/settings.js';

const isReachable =
  !isHubOffline() && (await describeFile('FacebookAI/roberta-base', 'main', 'config.json').catch(() => undefined));

/** For tests that download published checkpoints. */
export const testWithHub = isReachable ? test : test.skip;
