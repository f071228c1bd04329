import { Command } from 'commander';
import { doctor } from '../models/doctor.js';
import { doctorOutput } from '../reports/views/doctor.js';
import type { Format } from '../reports/formats/index.js';
import { addFormatOption } from './options.js';
import { present } from './present.js';

export function command(): Command {
  const base = new Command('doctor').description(
    'show what this machine can run, and check each device against the CPU',
  );
  return addFormatOption(base).action(async ({ format }: { format: Format }) => {
    await present(doctorOutput(await doctor()), format);
  });
}
