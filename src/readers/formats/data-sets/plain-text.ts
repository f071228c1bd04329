import { splitItems, textOf } from '../../fields/values.js';
import { stemOf } from '../../io/files.js';
import type { Format } from '../format.js';
import { alternatingDialog } from './empathetic-dialogues.js';

const NOT_RESPONSES = /(^|[^a-z])(ref|reference|gold|target|tgt|ctx|context|src|score|rating)s?($|[^a-z])/i;

/** DailyDialog's text: a dialog per line, between two people with no names. With files beside it, a line is a response. */
export const dailyDialog: Format = {
  name: 'dailydialog',
  recognises: ({ text }, { format, options }) =>
    format === 'text' && !(options.references ?? options.contexts) && /__eou__.*\S.*__eou__\s*$/.test(String(text)),
  start({ options, notes }) {
    const agent = options.agentSpeaker ?? 'second';
    notes.once(`read as DailyDialog, a dialog per line, in which the ${agent} speaker is scored (see --agent-speaker)`);
    return {
      take(fields, place) {
        const texts = splitItems(textOf(fields.text, 'dialog')).map((text) => text.trim());
        const said = texts.some(Boolean)
          ? texts.map((text, count) => [count % 2 ? 'second' : 'first', text] as const)
          : [];
        return alternatingDialog({}, said, agent, place);
      },
    };
  },
};

/** One response per line. References, contexts and ratings come in files of their own. */
export const parallelText: Format = {
  name: 'parallel',
  recognises: (_, { format }) => format === 'text',
  start({ path, notes }) {
    if (NOT_RESPONSES.test(stemOf(path)))
      notes.once('scored as responses, despite its name: see --references, --contexts and --ratings');
    notes.once('read as plain text, one response per line');
    return {
      take(fields, place) {
        const text = textOf(fields.text, 'response');
        if (text.includes('__eou__'))
          notes.count('lines with __eou__ (if they are dialogs, use --input-format dailydialog)');
        return [{ place, history: [], reply: { speaker: 'agent', text } }];
      },
    };
  },
};
