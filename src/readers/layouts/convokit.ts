import { InputError } from '../../errors.js';
import type { Ratings } from '../../hierarchy/levels.js';
import type { Annotations, Message, Row } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import { parseMap } from '../fields/columns.js';
import { ALL_ROLES, plainName, ROLES } from '../fields/names.js';
import { RowReader } from './row-reader.js';
import { isProviderReply } from './rows.js';
import { isObject } from '../fields/literals.js';
import { speakersOf } from '../fields/speakers.js';
import { idOf, textOf, turnNumberOf } from '../fields/values.js';
import { type GatheredRow, hasAny, type Layout, type InputFile } from './layout.js';

const READ_ROLES = ALL_ROLES.filter((role) => !['response', 'messages', 'context', 'request', 'error'].includes(role));

interface Post {
  line: number;
  number: number;
  id: string | undefined;
  replyTo: string | undefined;
  place: number | undefined;
  role: string;
  text: string;
  system: string | undefined;
  agent: string | undefined;
  annotations: Annotations;
  dialogRatings: Ratings | undefined;
}

/** An utterance per row, with its speaker and its conversation: ConvoKit's `utterances.jsonl`, OpenAssistant's messages, and tables like them. */
export const convokit: Layout = {
  name: 'convokit',
  recognises(first, { options }, { fields }) {
    const mapped = parseMap(options.map);
    const has = (role: keyof typeof ROLES): boolean =>
      Boolean(mapped.get(role)) || hasAny(first, [role, ...ROLES[role]]);
    return has('speaker') && has('text') && !has('response') && !has('messages') && !isProviderReply(fields);
  },
  start(input) {
    const reader = new RowReader(input, {}, READ_ROLES);
    const conversations = new Map<string, { dialog: string; posts: Post[] }>();
    return {
      take({ line, fields: { ...fields } }, number) {
        if ('message_tree_id' in fields) {
          const { message_id: id, parent_id: reply_to, message_tree_id: dialog } = fields;
          Object.assign(fields, { id, reply_to, dialog });
        }
        const replyColumn = Object.keys(fields).find((name) => plainName(name) === 'reply_to') ?? 'reply_to';
        const replyTo = idOf(fields[replyColumn], replyColumn);
        delete fields[replyColumn];
        const columns = reader.columns(fields);
        const { of, groups } = columns;
        const speaker = fields[of.speaker ?? 'speaker'];
        const role = idOf(isObject(speaker) ? speaker.id : speaker, 'speaker');
        const dialog = reader.id(fields, columns, 'dialog');
        if (role === undefined) throw new InputError('"speaker" is missing: add it, or use --map speaker=COLUMN');
        if (dialog === undefined)
          throw new InputError('"conversation_id" is missing: add it, or use --map dialog=COLUMN');
        const post: Post = {
          line,
          number,
          id: reader.id(fields, columns, 'id'),
          replyTo,
          place: of.turn === undefined ? undefined : turnNumberOf(fields[of.turn], of.turn),
          role,
          text: textOf(fields[of.text ?? 'text'], of.text ?? 'text'),
          system: reader.id(fields, columns, 'system'),
          agent: reader.id(fields, columns, 'agent'),
          annotations: { ...reader.annotations(fields, columns), call: reader.exchange.call(fields, columns) },
          dialogRatings: reader.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings),
        };
        const conversation = conversations.get(dialog) ?? { dialog, posts: [] };
        conversation.posts.push(post);
        conversations.set(dialog, conversation);
        return undefined;
      },
      *finish() {
        for (const { dialog, posts: all } of conversations.values()) {
          for (const posts of bySystem(all)) yield* gather(dialog, posts, input);
        }
      },
    };
  },
};

/** Systems may share the names of dialogs. Where only the agent's rows name the system, there is one dialog. */
function bySystem(posts: Post[]): Iterable<Post[]> {
  const isNamed = posts.every(({ system }) => system !== undefined);
  return groupBy(posts, ({ system, agent }) => (isNamed ? JSON.stringify([system, agent]) : '')).values();
}

function gather(dialog: string, posts: readonly Post[], input: InputFile): GatheredRow[] {
  const [{ line, number }] = posts;
  try {
    const rows = rowsOf(dialog, inOrder(posts), input);
    return rows.map((row) => ({ row, number, records: rows.length === 1 ? posts.length : 1 }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const row = error.location ? error : new InputError(error.problem, { file: input.path, line });
    return [{ row, number, records: posts.length }];
  }
}

/** Each utterance after the one that it replies to; otherwise by turn, or as in the file. */
function inOrder(posts: readonly Post[]): Post[] {
  const sorted = posts.every(({ place }) => place !== undefined)
    ? posts.toSorted((a, b) => Number(a.place) - Number(b.place))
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

function rowsOf(dialog: string, posts: readonly Post[], { options }: InputFile): Row[] {
  const speakers = speakersOf(
    posts.map(({ role }) => role),
    options.agentSpeaker,
  );
  const messages = new Map<Post, Message>();
  posts.forEach((post, place) => {
    const speaker = speakers[place];
    if (speaker) messages.set(post, { speaker, text: post.text, ...post.annotations });
  });
  const spoken = posts.filter((_, place) => speakers[place] === 'agent');
  if (spoken.length === 0)
    throw new InputError('no utterance of this conversation is from the agent: name it with --agent-speaker');
  if (new Set(spoken.map(({ system }) => system)).size > 1) {
    throw new InputError('several systems speak in this conversation: name the system on each of its rows');
  }
  const [{ system, agent }] = spoken;
  const dialogRatings = posts.find((post) => post.dialogRatings)?.dialogRatings;

  const byId = new Map(posts.map((post) => [post.id, post]));
  const parentOf = ({ replyTo }: Post): Post | undefined => (replyTo === undefined ? undefined : byId.get(replyTo));
  const isChain = posts.every((post, place) => [undefined, posts[place - 1]].includes(parentOf(post)));
  if (isChain) return [{ line: posts[0].line, system, agent, dialog, dialogRatings, messages: [...messages.values()] }];

  // In a thread that branches, each reply of the agent is a turn whose context is the way to it.
  return spoken.map((post) => {
    const context: Message[] = [];
    for (let above = parentOf(post); above; above = parentOf(above)) {
      const message = messages.get(above);
      if (message) context.unshift(message);
    }
    return { ...post.annotations, line: post.line, system, agent, dialog, dialogRatings, context, response: post.text };
  });
}
