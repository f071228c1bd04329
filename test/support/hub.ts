import { describe, test } from '@jest/globals';
import { describeFile } from '../../src/models/hub/requests.js';
import { isHubOffline } from '../../src/models/hub/settings.js';

const isServed = async (model) =>
  Boolean(!isHubOffline() && (await describeFile(model, 'main', 'config.json').catch(() => undefined)));

/** For tests that need a model which a mirror of the hub may lack. */
export const describeWithModel = async (model) => ((await isServed(model)) ? describe : describe.skip);

const hasHub = await isServed('FacebookAI/roberta-base');

/** For tests that download published checkpoints. */
export const testWithHub = hasHub ? test : test.skip;
export const describeWithHub = hasHub ? describe : describe.skip;
