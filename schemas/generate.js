// Prints the JSON schema of a config file, from the commands' flags:
//   node schemas/generate.js > schemas/config.schema.json
import { buildProgram } from '../dist/cli/program.js';

const TEXT = { type: ['string', 'number'] };
const COUNT = (minimum) => ({ type: 'integer', minimum });
const NUMBERS = { threads: COUNT(1), sample: COUNT(1), seed: COUNT(0) };

function typeOf(option) {
  if (option.isBoolean() || option.negate) return { type: 'boolean' };
  if (option.argChoices) return { enum: option.argChoices };
  if (option.attributeName() in NUMBERS) return NUMBERS[option.attributeName()];
  if (!option.parseArg && !option.variadic) return { type: 'string' };
  return { type: ['string', 'number', 'array', ...(option.flags.includes('=') ? ['object'] : [])], items: TEXT };
}

const properties = {
  $schema: { type: 'string' },
  noCache: { description: 'the same as "cache": false', type: 'boolean' },
};
for (const command of (await buildProgram()).commands) {
  if (!command.options.some(({ long }) => long === '--config')) continue;
  for (const option of command.options) {
    const description = option.negate ? `false: ${option.description}` : option.description;
    const known = (properties[option.attributeName()] ??= { description, ...typeOf(option) });
    if (known.enum && option.argChoices) known.enum = [...new Set([...known.enum, ...option.argChoices])];
  }
}

const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'dialeval options',
  description: 'The flags of the commands, in camel case. Each command takes those that it has.',
  type: 'object',
  additionalProperties: false,
  properties,
};
console.log(JSON.stringify(schema, null, 2));
