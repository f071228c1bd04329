// Prints the JSON schema of a config file, from the commands' options:
//   node schemas/generate.js > schemas/config.schema.json
import { ALL_OPTIONS } from '../dist/commands/options/tables.js';

const options = Object.entries(ALL_OPTIONS).filter(([name]) => name !== 'config');
const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'dialeval options',
  description: 'The flags of the commands, in camel case. Each command takes those that it has.',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    ...Object.fromEntries(options.sort().map(([name, spec]) => [name, { description: spec.help, ...spec.schema }])),
  },
};
console.log(JSON.stringify(schema, null, 2));
