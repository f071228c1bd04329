import type { Message } from '../../../hierarchy/rows.js';
import { speakersOf } from '../../fields/speakers.js';
import { splitItems, textOf } from '../../fields/values.js';
import type { Layout } from '../layout.js';

/** DailyDialog's text: a dialog per line, between two people with no names. With files beside it, a line is a response. */
export const dailyDialog: Layout = {
  name: 'dailydialog',
  recognises: ({ text }, { format, options }) =>
    format === 'text' && !(options.references ?? options.contexts) && /__eou__.*\S.*__eou__\s*$/.test(String(text)),
  start({ options, notes }) {
    const agent = options.agentSpeaker ?? 'second';
    notes.once(`read as DailyDialog, a dialog per line, in which the ${agent} speaker is scored (see --agent-speaker)`);
    return {
      take({ line, fields }) {
        const texts = splitItems(textOf(fields.text, 'dialog')).map((text) => text.trim());
        const speakers = speakersOf(
          texts.map((_, place) => (place % 2 ? 'second' : 'first')),
          agent,
        );
        const messages = texts.map((text, place): Message => ({ speaker: speakers[place] ?? 'partner', text }));
        if (speakers.includes('agent') && texts.some(Boolean)) return { line, messages };
        notes.count('lines with no reply, and so no turn to score');
        return undefined;
      },
    };
  },
};
