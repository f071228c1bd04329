import { diagnose } from '../models/doctor/diagnosis.js';
import { type DoctorResult, fullCheck, hasPassed, type Trial } from '../models/doctor/full-check.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface DoctorOptions extends CallOptions {
  full?: boolean;
}

/** Shows what this machine can run. Downloads nothing. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const { settings, observer } = await startCommand(OPTION_TABLES.doctor, options);
  const diagnosis = await diagnose();
  if (!settings.full) return diagnosis;
  const trials: Trial[] = [];
  for await (const trial of fullCheck(diagnosis.devices, { observer })) trials.push(trial);
  return { ...diagnosis, trials, passed: diagnosis.auto !== null && hasPassed(trials) };
}
