export interface ToolCall {
  readonly name: string;
  readonly arguments?: unknown;
  readonly result?: unknown;
  /** Why the tool failed, if it did. */
  readonly error?: string;
}

/** A call that has to be made. Arguments that it does not name may be anything. */
export interface ExpectedCall {
  readonly name: string;
  readonly arguments?: Readonly<Record<string, unknown>>;
}

/** What is demanded of the replies and calls of one turn, or of several together. */
export interface Demands {
  readonly contains?: readonly string[];
  readonly not_contains?: readonly string[];
  /** Regular expressions. */
  readonly matches?: readonly string[];
  readonly json?: boolean;
  /** Tools that have to be called, with any arguments and any outcome. */
  readonly tool?: readonly string[];
  readonly calls?: readonly ExpectedCall[];
  readonly in_order?: true;
  /** The tools, or all, that must have no successful call but those asked for. */
  readonly no_other_calls?: true | readonly string[];
}

/** What a row demands of its turn. */
export interface Expectations extends Demands {
  /** What it demands of this turn and all earlier ones together. */
  readonly dialog?: Demands;
}

/** What a log says of the call to a chatbot's model that gave a response. What it does not say is left out. */
export interface Call {
  /** The system prompt. */
  readonly instructions?: string;
  /** What the response should rest on, such as retrieved passages. */
  readonly knowledge?: readonly string[];
  readonly toolCalls?: readonly ToolCall[];
  readonly expect?: Expectations;
  /** Why the reply ended before the model had finished: it reached a limit of tokens, or a content filter stopped it. */
  readonly finish?: 'cut' | 'filtered';
  /** Why the call failed. The response is then blank, or the fallback text that the user got. */
  readonly error?: string;
}

/** The errors of a turn in which the agent was busy but said nothing. */
export const TOOL_WITHOUT_ANSWER = 'a tool call with no answer';
export const REASONING_WITHOUT_ANSWER = 'reasoning with no answer';

/** The error of the turns that `run` leaves out after a crash. They have failed, but were no calls. */
export const NOT_ASKED = 'not asked, as an earlier turn failed';

/** Whether the call itself went wrong, as in a crash or a timeout, so that the dialog could not go on. */
export function hasCrashed({ error }: Call): boolean {
  return error !== undefined && !isOnlySilence(error);
}

/** Whether an error is only that of a blank turn, and so no longer holds once the agent says something. */
export function isOnlySilence(error: string | undefined): boolean {
  return error === TOOL_WITHOUT_ANSWER || error === REASONING_WITHOUT_ANSWER;
}

/** All that the response should rest on: its knowledge, and the results of its tools as text. */
export function knowledgeOf({ knowledge = [], toolCalls = [] }: Call): string[] {
  const results = toolCalls.map(({ result }) => result ?? '');
  return [
    ...knowledge,
    ...results.map((result) => (typeof result === 'string' ? result : JSON.stringify(result))),
  ].filter((text) => text.trim());
}

/** A copy of some JSON with each text in it replaced. The names of fields stay. */
export function mapTexts<Value>(value: Value, replace: (text: string) => string): Value {
  if (typeof value === 'string') return replace(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, replace)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if ('toJSON' in value && typeof value.toJSON === 'function')
    return mapTexts((value.toJSON as () => Value)(), replace);
  // The copy has each name as its own already, so that assigning to `__proto__` sets a field like any other.
  const copy = { ...value } as Record<string, unknown>;
  for (const name of Object.keys(copy)) copy[name] = mapTexts(copy[name], replace);
  return copy as Value;
}
