import { InputError } from '../../errors.js';
import type { Message } from '../../hierarchy/rows.js';
import type { LocatedRecord } from '../containers/container.js';
import { instructionsOf } from '../fields/call-fields.js';
import type { Columns } from '../fields/columns.js';
import { missingResponse } from '../fields/hints.js';
import type { Json } from '../fields/literals.js';
import { timeOf, tokenCounts, withoutCosts } from '../fields/measures.js';
import { quoted } from '../fields/names.js';
import { valueAt } from '../fields/paths.js';
import { nameOf, turnNumberOf, wrongType } from '../fields/values.js';
import type { Link, LinkedTurn } from '../joining/link.js';
import { modelOf, type Reply, replyIn, usageOf } from '../providers/replies.js';
import { type Sent, splitSteps } from './exchange.js';
import type { RowFields } from './row-fields.js';

/** A row that is one turn. It gives several where its reply has several choices. */
export function turnRows(
  reader: RowFields,
  { line, fields }: LocatedRecord,
  number: number,
  columns: Columns,
  given: Sent,
): LinkedTurn[] {
  const { of } = columns;
  const response = of.response === undefined ? undefined : fields[of.response];
  const reply = replyIn(response);
  const sent =
    reply?.history && !given.isChat ? { ...given, ...reader.exchange.messages.chat(reply.history, 'response') } : given;
  const { context, steps } = splitSteps(sent.messages);
  const { system, prompt } = reader.systems.read(fields, columns, sent.isChat);
  const instructions = instructionsOf(prompt) ?? sent.instructions ?? instructionsOf(reply?.body?.instructions);
  const call = reader.exchange.call(fields, columns, instructions, sent.contextIsKnowledge);
  const answers = reader.exchange.answers(fields, columns, reply, steps, call);
  if (answers.length === 0) throw noResponse(fields, columns);
  if (reader.input.format === 'xlsx' && response === '') {
    reader.input.notes.count('blank responses, which may be error cells or formulas that were never computed');
  }
  const { references, ratings, meta, signals, referenceSignals } = reader.annotations(fields, columns);
  const row: LinkedTurn = {
    line,
    system: system ?? nameOf(reply && modelOf(reply)) ?? nameOf(sent.model),
    agent: reader.id(fields, columns, 'agent'),
    dialog: reader.id(fields, columns, 'dialog'),
    id: reader.id(fields, columns, 'id'),
    turn: of.turn === undefined ? undefined : turnNumberOf(fields[of.turn], of.turn),
    context,
    response: answers[0].text,
    references,
    ratings,
    dialogRatings: reader.dialogRatings(fields, columns),
    meta: prompt === undefined ? meta : { system_prompt: prompt, ...meta },
    call: answers[0].call,
    notices: answers[0].notices,
    signals,
    referenceSignals,
  };
  if (sent.contextIsKnowledge) row.meta = { context: fields[of.context ?? ''], ...row.meta };
  if (reply) row.meta = { ...answers[0].meta, ...tokenCounts(usageOf(reply)), ...row.meta };
  if (reply || sent.isChat || row.call?.error !== undefined) row.link = linkOf(row, fields, columns, sent, reply);
  else if (columns.details.session !== undefined && of.dialog === undefined) {
    reader.input.notes.once(
      `each row is a dialog of its own: to join them, use --map dialog=${columns.details.session}`,
    );
  }
  if (answers.length === 1) return [row];
  reader.input.notes.count('replies with several choices, each of which is scored as a dialog of its own');
  return answers.map((answer, place) => (place === 0 ? row : otherChoice(row, answer, place + 1, number)));
}

/** Another choice of a reply is a dialog of its own. The call's tokens and time stay with the first. */
function otherChoice(row: LinkedTurn, { text, call, notices }: Message, choice: number, number: number): LinkedTurn {
  const name =
    row.dialog !== undefined && row.turn === undefined ? `${row.dialog}:${row.id ?? number}` : (row.dialog ?? row.id);
  const [dialog, meta] = [`${name ?? number}#${choice}`, { ...withoutCosts(row.meta), choice }];
  return { ...row, dialog, numbered: name === undefined, response: text, call, notices, meta, link: { join: 'never' } };
}

/** A provider's reply is one call of a log. A plain text may as well be a row of a test set, which stays as it is. */
function linkOf(row: LinkedTurn, fields: Json, columns: Columns, sent: Sent, reply: Reply | undefined): Link {
  const { session, time } = sessionAndTime(fields, columns);
  const ofText = sent.isChat && row.dialog === undefined ? 'if-growing' : 'steps';
  return {
    join: row.turn !== undefined ? 'never' : reply ? 'always' : ofText,
    session,
    time: time ?? timeOf(valueAt(reply?.body, 'created | created_at | create_time')),
    previous: nameOf(reply?.body?.previous_response_id),
    requested: nameOf(sent.model),
  };
}

export function sessionAndTime(fields: Json, { details: { session, time } }: Columns): Pick<Link, 'session' | 'time'> {
  const inMetadata = (): unknown => valueAt(fields.metadata ?? fields.meta, 'session_id | thread_id | conversation_id');
  return {
    session: nameOf(session === undefined ? inMetadata() : fields[session]),
    time: time === undefined ? undefined : timeOf(fields[time]),
  };
}

function noResponse(fields: Json, { of, moreReferences }: Columns): InputError {
  if (of.response !== undefined) {
    return new InputError(
      `${quoted([of.response])} is null: write "" for a blank response, or leave the row out with --skip-invalid`,
    );
  }
  if (of.messages !== undefined) return wrongType(of.messages, 'a list of messages', fields[of.messages]);
  return missingResponse(fields, [...Object.values(of), ...moreReferences]);
}
