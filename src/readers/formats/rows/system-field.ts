import { InputError } from '../../../errors.js';
import { instructionsOf } from '../../fields/call-fields.js';
import type { Columns } from '../../fields/columns.js';
import type { Json } from '../../fields/literals.js';
import { plainName, quoted } from '../../fields/names.js';
import { idOf, nameOf } from '../../fields/values.js';
import type { InputFile } from '../../input-file.js';
import type { Exchange } from '../exchange.js';

/** No name is a list of blocks, has several lines, or addresses the model. */
const NO_NAME = /\n|^\[\s*\{|^you(\s+are|['’]re)\s|^你是/i;
const SENTENCE = /\s\S*[.!?]$|[。！？]$/;
const VERBS = 'be|answer|reply|respond|act|speak|talk|translate|write|summarize|explain|always|never|please|you|do not';
const COMMAND_OR_LONG = new RegExp(
  String.raw`^(${VERBS}) (\p{L}+ly|\p{L}+ [\p{L} ,]+)$|^be \p{L}+$|^\S+(\s+\S+){11}`,
  'iu',
);
const ABBREVIATED_NAME = /^(?=\S+(\s+\S+){0,4}$)(ours?\b|baseline\b|.*(\bw\/|\bet al\.|[+=_]|\b(inc|ltd|v[\d.]+)\.$))/i;

/**
 * `system` names the system in dialeval's rows, but is the system prompt in those of Anthropic, ShareGPT and Alpaca. A text
 * that could be either is taken for a prompt only as long as both readings put the same rows together.
 */
export class SystemField {
  private hasName = false;
  private doubtful: string | undefined;

  constructor(private readonly file: InputFile) {}

  /** Gives an exchange its system, and its prompt if the field holds that. `hasPromptField` says that its format has one. */
  read(exchange: Exchange, fields: Json, { of, details }: Columns, hasPromptField = false): void {
    if (of.system === undefined) return;
    const given = fields[of.system];
    const isChat = hasPromptField || Boolean(exchange.chat ?? exchange.sent?.isChat);
    if (
      this.file.mapped.has('system') ||
      !(isChat || details.model !== undefined) ||
      plainName(of.system) !== 'system'
    ) {
      exchange.system = idOf(given, of.system);
      return;
    }
    const model = nameOf(fields[details.model ?? '']);
    const text = Array.isArray(given) ? undefined : idOf(given, of.system);
    if (text === undefined && !Array.isArray(given)) {
      // A chat may have no prompt. But below a name, an empty cell is what merged cells leave, and is refused later.
      if (isChat && !(this.file.cells && this.hasName)) exchange.system = model;
      return;
    }
    if (text !== undefined && !NO_NAME.test(text)) {
      const isRequest = isChat && model !== undefined && 'max_tokens' in fields;
      const isSentence = SENTENCE.test(text) && !ABBREVIATED_NAME.test(text);
      const mayBePrompt =
        isSentence ||
        ((COMMAND_OR_LONG.test(text) || (isRequest && text.includes(' '))) && !ABBREVIATED_NAME.test(text));
      if (!mayBePrompt) {
        this.hasName = true;
        if (this.doubtful !== undefined) throw ambiguous(this.doubtful);
        // Words that name several models may as well be a prompt that each of them got.
        if (isChat && model !== undefined && text.includes(' ')) this.pair(`text ${text}`, model, text);
        exchange.system = text;
        return;
      }
      if (!(isSentence && (isRequest || hasPromptField || of.messages === 'conversations')))
        this.checkAlike(text, model);
    }
    this.file.notes.count('rows whose "system" was read as a prompt (if it is a name, use --map system=system)');
    exchange.system = model;
    exchange.instructions ??= instructionsOf(given);
    exchange.meta = { system_prompt: given, ...exchange.meta };
  }

  private checkAlike(text: string, model = `\0${this.file.path}`): void {
    if (this.hasName) throw ambiguous(text);
    this.pair(`text ${text}`, model, text);
    this.pair(`system ${model}`, text, text);
    this.doubtful = text;
  }

  private pair(one: string, other: string, text: string): void {
    if ((this.file.systemTexts.get(one) ?? other) !== other) throw ambiguous(text);
    this.file.systemTexts.set(one, other);
  }
}

function ambiguous(text: string): InputError {
  return new InputError(
    `the "system" ${quoted([text])} could be a name or a system prompt, and each would give other systems: use --map system=system if it is a name, or --map instructions=system if it is a prompt`,
  );
}
