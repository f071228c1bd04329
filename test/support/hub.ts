import { describe, test } from '@jest/globals';
import { describeFile } from '../../src/models/hub/requests.js';
import { isHubOffline } from '../../src/models/hub/settings.js';

/** A model that is not served gets a 401, a 403 or a 404. Any other failure is thrown, so that an outage skips nothing. */
export async function isServed(model) {
  try {
    return !isHubOffline() && (await describeFile(model, 'main', 'config.json')) !== undefined;
  } catch (error) {
    if (/\(HTTP 40[13]\)/.test(error.message)) return false;
    throw error;
  }
}

/** For tests that need a model which a mirror of the hub may lack. */
export const describeWithModel = async (model) => ((await isServed(model)) ? describe : describe.skip);

const hasHub = await isServed('FacebookAI/roberta-base');

/** For tests that download published checkpoints. */
export const testWithHub = hasHub ? test : test.skip;
export const describeWithHub = hasHub ? describe : describe.skip;
