import { joinAgentUtterances } from '../../hierarchy/messages.js';
import type { Message, Row } from '../../hierarchy/rows.js';
import type { TextPool } from '../../hierarchy/text-pool.js';
import type { LoggedCall, Place } from '../call.js';
import { joinCalls } from './dialogs.js';

/** The date that providers add to a model's name when it answers. */
const DATE_OF_MODEL = /[-@]\d[\d-]{3,}$/;

/** Holds the calls that may belong with later ones, and all calls after them, so that their order is kept. */
export class HeldCalls {
  private held: LoggedCall[] = [];
  /** For a model's name as a failed call may give it, the systems that answered. `undefined` has them all. */
  private readonly answering = new Map<string | undefined, Set<string | undefined>>();

  constructor(private readonly texts: TextPool) {}

  /** Says whether the call was held. */
  hold(call: LoggedCall): boolean {
    const isUnnamed = mayLackModel(call);
    if (!isUnnamed) this.noteAnswer(call);
    if (!call.joins && !isUnnamed && this.held.length === 0) return false;
    if (!call.closing) call.history = joinAgentUtterances(call.history);
    shareTexts(call, this.texts);
    this.held.push(call);
    return true;
  }

  /** The rows that the calls make. One that names no system gets `unnamed`. */
  *release(unnamed: string | undefined): Generator<{ row: Row; place: Place }> {
    const { held } = this;
    this.held = [];
    this.texts.clear();
    for (const call of held) {
      if (mayLackModel(call)) this.nameSystem(call);
      call.system ??= unnamed;
    }
    const rowsOf = joinCalls(held);
    held.reverse();
    for (let call = held.pop(); call; call = held.pop())
      for (const row of rowsOf(call)) yield { row, place: call.place };
  }

  private noteAnswer({ system, requested }: LoggedCall): void {
    if (this.answering.get(requested)?.has(system)) return;
    for (const name of [undefined, system, requested, system?.replace(DATE_OF_MODEL, '')])
      this.answering.set(name, (this.answering.get(name) ?? new Set()).add(system));
  }

  /** A failed call names no model, or only the one asked for. As a system apart, it would hide the model's failures. */
  private nameSystem(call: LoggedCall): void {
    const systems = this.answering.get(call.system);
    if (systems?.size === 1) [call.system] = systems;
    else if (systems && !systems.has(call.system))
      call.place.file.notes.count(
        'calls that could be of several of the models, and so are a system of their own',
        '',
        call.place.line,
      );
  }
}

function mayLackModel({ reply, lacksModel }: LoggedCall): boolean {
  return lacksModel === true || reply.call?.error !== undefined;
}

/** Makes a call that is held for long use the pool's texts, and drops what a history that is not scored has besides speech. */
export function shareTexts(call: LoggedCall, texts: TextPool): void {
  const share = (message: Message): Message => {
    message.text = texts.intern(message.text);
    if (message.meta) message.meta = texts.internWithin(message.meta);
    if (message.call) message.call = texts.internWithin(message.call);
    return message;
  };
  call.history = call.history.map(
    call.closing ? share : ({ speaker, text }) => ({ speaker, text: texts.intern(text) }),
  );
  share(call.reply);
}
