import type { RecordStream } from './containers/records.js';
import { parseMap } from './fields/columns.js';
import { MessageReader } from './fields/messages.js';
import type { Role } from './fields/names.js';
import { Values } from './fields/values.js';
import type { FileNotes } from './notes.js';
import type { ReadOptions } from './options.js';

/** A file that is being read, with the readers of its values and messages. */
export interface InputFile extends Pick<RecordStream, 'path' | 'format' | 'cells' | 'notes'> {
  readonly options: ReadOptions;
  /** The columns that `--map` names. */
  readonly mapped: ReadonlyMap<Role, string>;
  readonly values: Values;
  readonly messages: MessageReader;
  /** Shared by the files that are read together: how the texts that may be prompts pair with systems. */
  readonly systemTexts: Map<string, string>;
}

export function inputFile(
  { path, format, cells }: Pick<RecordStream, 'path' | 'format' | 'cells'>,
  options: ReadOptions,
  notes: FileNotes,
  systemTexts = new Map<string, string>(),
): InputFile {
  const [values, messages] = [new Values(cells, notes), new MessageReader(options, notes)];
  return { path, format, cells, notes, options, mapped: parseMap(options.map), values, messages, systemTexts };
}
