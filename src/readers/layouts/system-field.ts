import { type Columns, parseMap } from '../fields/columns.js';
import type { Json } from '../fields/literals.js';
import { plainName, quoted } from '../fields/names.js';
import { idOf, nameOf } from '../fields/values.js';
import type { InputFile } from './layout.js';

const LONG_OR_YOU_ARE = /^you(\s+are|['’]re)\s|^\S+(\s+\S+){11}/i;
const SENTENCE = /\s\S*[.!?]$|[。！？]$|\n/;
const VERBS = 'answer|reply|respond|act|speak|talk|translate|write|summarize|explain|always|never|please|you|do not';
const COMMAND = new RegExp(String.raw`^(be [\p{L} ,]+|(${VERBS}) (\p{L}+ly|\p{L}+ [\p{L} ,]+))$`, 'iu');
const ABBREVIATED_NAME = /^(ours?|baseline)\b|\bw\/|\bet al\.|[+=_]|\b(inc|ltd|v[\d.]+)\.$/i;

/** Anthropic's and ShareGPT's logs keep the system prompt in a field `system`. The model then names the system. */
export class SystemField {
  private readonly isMapped: boolean;
  /** The latest model of each system that has a name of its own. */
  private readonly models = new Map<string, string>();

  private latest: string | undefined;

  constructor(private readonly input: InputFile) {
    this.isMapped = parseMap(input.options.map).has('system');
  }

  /** `isChat` says that the row has messages. Only beside those or a model can the field be a prompt. */
  read(fields: Json, { of, details }: Columns, isChat = false): { system?: string; prompt?: unknown } {
    const { notes, cells } = this.input;
    if (of.system === undefined) return {};
    const given = fields[of.system];
    const mayBePrompt = (isChat || details.model !== undefined) && !this.isMapped && plainName(of.system) === 'system';
    if (!mayBePrompt) {
      const system = idOf(given, of.system);
      if (system !== this.latest && !this.isMapped && isSystemPrompt(system)) {
        notes.once(`${quoted([of.system])} is read as a name: if it is a prompt, use --map instructions=${of.system}`);
      }
      return { system: (this.latest = system) };
    }

    const model = details.model === undefined ? undefined : nameOf(fields[details.model]);
    if (isSystemPrompt(given)) {
      notes.count('rows whose "system" was read as a prompt (if it is a name, use --map system=system)');
      return { system: model, prompt: given };
    }
    const system = idOf(given, of.system);
    // A chat may have no prompt. But below a name, an empty cell is what merged cells leave, and is refused later.
    if (system === undefined) return isChat && !(cells && this.models.size > 0) ? { system: model } : {};
    if (model === undefined) return { system };
    if ((this.models.get(system) ?? model) !== model && /\s/.test(system))
      notes.once(
        `the system ${quoted([system])} has several models: if it is a prompt, use --map instructions=${of.system}`,
      );
    this.models.set(system, model);
    return { system };
  }
}

/** Whether a field `system` holds a system prompt, and not a system's name. */
export function isSystemPrompt(value: unknown): boolean {
  if (typeof value !== 'string') return Array.isArray(value);
  const text = value.trim();
  if (text.startsWith('你是')) return true;
  if (!/[\s。！？]/.test(text)) return false;
  if (LONG_OR_YOU_ARE.test(text) || /^\[\s*\{/.test(text)) return true;
  return (SENTENCE.test(text) || COMMAND.test(text)) && !ABBREVIATED_NAME.test(text);
}
