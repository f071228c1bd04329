import { type ProfileResult, profileRun } from '../analysis/profile/profile.js';
import { provenanceOf } from '../analysis/provenance.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { loadRun } from '../scoring/load.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

export type ProfileOptions = Options<'profile'>;

/** How each per-turn measure varies between systems, agents, dialogs and turns. */
export async function profile(input: Input, options: ProfileOptions = {}): Promise<ProfileResult> {
  const { settings, observer } = await startCommand('profile', options);
  const plan = await planOf(settings);
  const run = await loadRun(input, plan, observer);
  const rows = await profileRun(run, settings.by, settings.partner ? plan : undefined, observer);
  await stopIfAborted(observer);
  return { schema: 1, rows, ...provenanceOf(run, observer.notes) };
}
