import { readFile } from 'node:fs/promises';
import { InputError, messageOf } from '../errors.js';
import { packagePath } from '../package.js';
import { suggest } from '../suggest.js';

interface Schema {
  properties: Record<string, object>;
}

/** An object stands for a repeated `NAME=VALUE` flag. */
function asFlag(value: unknown): unknown {
  return typeof value !== 'object' || Array.isArray(value)
    ? value
    : Object.entries(value as object).map((pair) => pair.join('='));
}

/** Checks options, from a config file or a library call, against the published schema. */
async function checkOptions(options: unknown, file?: string): Promise<Record<string, unknown>> {
  const schema = JSON.parse(await readFile(packagePath('schemas/config.schema.json'), 'utf8')) as Schema;
  const { Ajv } = await import('ajv');
  const validate = new Ajv({ allowUnionTypes: true }).compile<Record<string, unknown>>(schema);
  const given = JSON.parse(JSON.stringify(options)) as unknown;
  if (validate(given)) return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, asFlag(value)]));

  const [{ instancePath, message, params }] = validate.errors ?? [];
  const { additionalProperty: unknown, allowedValues } = params as {
    additionalProperty?: string;
    allowedValues?: string[];
  };
  const problem = unknown
    ? `there is no option "${unknown}" (${suggest(unknown, Object.keys(schema.properties), 'options are the flags in camel case')})`
    : `${instancePath ? `the option "${instancePath.slice(1)}"` : 'the options'} ${message}${allowedValues ? `: ${allowedValues.join(', ')}` : ''}`;
  throw new InputError(problem, file === undefined ? undefined : { file });
}

/** The options in a `--config` file. */
export async function readConfig(file: string): Promise<Record<string, unknown>> {
  let options: unknown;
  try {
    options = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`cannot be read as JSON: ${messageOf(error)} (--config takes one JSON object, in UTF-8)`, {
      file,
    });
  }
  return checkOptions(options, file);
}

/** A library call's options, checked, over those of its config file. */
export async function withConfig<Options extends { config?: string }>(options: Options): Promise<Options> {
  const given = await checkOptions(options);
  return { ...(options.config !== undefined && (await readConfig(options.config))), ...given } as Options;
}
