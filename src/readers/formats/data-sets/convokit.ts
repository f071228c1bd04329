import { InputError } from '../../../errors.js';
import type { Message } from '../../../hierarchy/rows.js';
import { groupBy } from '../../../hierarchy/units.js';
import type { LoggedCall, Place } from '../../call.js';
import { flattened } from '../../documents.js';
import { decoded, isObject } from '../../fields/literals.js';
import { ALL_ROLES, plainName, ROLES } from '../../fields/names.js';
import { speakersOf } from '../../fields/speakers.js';
import { idOf, textOf } from '../../fields/values.js';
import { callsOf, type Exchange } from '../exchange.js';
import { type Format, hasAny } from '../format.js';
import { isProviderReply } from '../rows/index.js';
import { RowFields } from '../rows/row-fields.js';

const READ_ROLES = ALL_ROLES.filter((role) => !['response', 'messages', 'context', 'request', 'error'].includes(role));

interface Post extends Exchange {
  place: Place;
  replyTo: string | undefined;
  role: string;
  response: string;
}

/** An utterance per row, with its speaker and its conversation: ConvoKit's `utterances.jsonl`, OpenAssistant's messages, and tables like them. */
export const convokit: Format = {
  name: 'convokit',
  recordsIn({ message_tree_id, prompt }) {
    const root = message_tree_id === undefined ? undefined : decoded(prompt);
    return isObject(root) && flattened([root], 'replies').map((message) => ({ message_tree_id, ...message }));
  },
  recognises(first, { mapped }, fields) {
    const has = (role: keyof typeof ROLES): boolean =>
      Boolean(mapped.get(role)) || hasAny(first, [role, ...ROLES[role]]);
    return has('speaker') && has('text') && !has('response') && !has('messages') && !isProviderReply(fields);
  },
  start(file) {
    const reader = new RowFields(file, {}, READ_ROLES);
    const all: Post[] = [];
    return {
      take({ ...fields }, place) {
        if ('message_tree_id' in fields)
          Object.assign(fields, { id: fields.message_id, reply_to: fields.parent_id, dialog: fields.message_tree_id });
        const replyColumn = Object.keys(fields).find((name) => plainName(name) === 'reply_to') ?? 'reply_to';
        const replyTo = idOf(fields[replyColumn], replyColumn);
        delete fields[replyColumn];
        const { speaker = 'speaker', text = 'text' } = reader.columns(fields).of;
        const role = idOf(isObject(fields[speaker]) ? fields[speaker].id : fields[speaker], 'speaker');
        if (role === undefined) throw new InputError('"speaker" is missing: add it, or use --map speaker=COLUMN');
        const exchange = reader.whole(fields);
        if (exchange.dialog === undefined)
          throw new InputError('"conversation_id" is missing: add it, or use --map dialog=COLUMN');
        all.push({ ...exchange, place, replyTo, role, response: textOf(fields[text], text) });
        return [];
      },
      *finish() {
        for (const conversation of groupBy(all, ({ dialog }) => dialog).values()) {
          // Systems may share the names of dialogs. Where only the agent's rows name the system, there is one dialog.
          const isNamed = conversation.every(({ system }) => system !== undefined);
          for (const posts of groupBy(conversation, ({ system, agent }) => isNamed && `${system}\0${agent}`).values())
            yield { place: posts[0].place, records: posts.length, read: () => dialogOf(inOrder(posts)) };
        }
      },
    };
  },
};

/** Each utterance after the one that it replies to; otherwise by turn, or as in the file. */
function inOrder(posts: readonly Post[]): Post[] {
  const sorted = posts.every(({ turn }) => turn !== undefined)
    ? posts.toSorted((a, b) => Number(a.turn) - Number(b.turn))
    : [...posts];
  const ids = new Set(posts.map(({ id }) => id));
  if (posts.every(({ replyTo }) => replyTo === undefined)) return sorted;
  if (ids.size < posts.length || ids.has(undefined))
    throw new InputError('each utterance of this conversation needs an "id" of its own');

  const replies = groupBy(sorted, ({ replyTo }) => (ids.has(replyTo) ? replyTo : undefined));
  const ordered: Post[] = [];
  const pending = (replies.get(undefined) ?? []).toReversed();
  for (let post = pending.pop(); post; post = pending.pop()) {
    ordered.push(post);
    for (const reply of (replies.get(post.id) ?? []).toReversed()) pending.push(reply);
  }
  if (ordered.length < posts.length)
    throw new InputError('utterances of this conversation reply to each other in a circle');
  return ordered;
}

function dialogOf(posts: readonly Post[]): LoggedCall[] {
  const [{ place, dialog }] = posts;
  const speakers = speakersOf(
    posts.map(({ role }) => role),
    place.file.options.agentSpeaker,
  );
  const messages = new Map<Post, Message>();
  posts.forEach((post, count) => {
    const [speaker, { response: text, references, ratings }] = [speakers[count], post];
    if (speaker === 'partner') messages.set(post, { speaker, text, references, ratings });
    if (speaker === 'agent') messages.set(post, callsOf({ ...post, error: undefined }, post.place)[0].reply);
  });
  const spoken = posts.filter((_, count) => speakers[count] === 'agent');
  if (spoken.length === 0)
    throw new InputError('no utterance of this conversation is from the agent: name it with --agent-speaker');
  if (new Set(spoken.map(({ system }) => system)).size > 1)
    throw new InputError('several systems speak in this conversation: name the system on each of its rows');
  const [{ system, agent }] = spoken;
  const keys = { system, agent, dialog, dialogRatings: posts.find((post) => post.dialogRatings)?.dialogRatings };

  const byId = new Map(posts.map((post) => [post.id, post]));
  const parentOf = ({ replyTo }: Post): Post | undefined => (replyTo === undefined ? undefined : byId.get(replyTo));
  const isChain = posts.every((post, count) => [undefined, posts[count - 1]].includes(parentOf(post)));
  if (isChain) return callsOf({ ...keys, chat: { messages: [...messages.values()] } }, place);

  // In a thread that branches, each reply of the agent is a turn whose context is the way to it.
  return spoken.map((post) => {
    const way: Post[] = [];
    for (let above = parentOf(post); above; above = parentOf(above)) way.unshift(above);
    const history = way.flatMap((above) => messages.get(above) ?? []);
    return { ...keys, place: post.place, history, reply: messages.get(post) as Message };
  });
}
