import type { Row } from '../../../hierarchy/rows.js';
import type { LocatedRecord } from '../../containers/container.js';
import { isObject } from '../../fields/literals.js';
import type { RowReader } from '../row-reader.js';
import { hasPrefix, prefixedUtterances, withoutPrefix } from '../../fields/speakers.js';

/**
 * Reads a row of the rated data sets, whose context is one text with an utterance per line. `mayBeWhole` says
 * that a row with no response is a whole dialog.
 */
export function takeTranscript(reader: RowReader, { line, fields: given }: LocatedRecord, mayBeWhole: boolean): Row {
  const { of } = reader.columns(given);
  const fields = { ...given };
  const response = of.response === undefined ? undefined : fields[of.response];
  const strip = (text: unknown): unknown => (typeof text === 'string' ? withoutPrefix(text) : text);
  for (const column of [of.response, of.reference, of.messages]) {
    if (column === undefined) continue;
    const value = fields[column];
    const stripItem = (item: unknown): unknown => (isObject(item) ? { ...item, text: strip(item.text) } : strip(item));
    fields[column] = Array.isArray(value) ? value.map(stripItem) : strip(value);
  }
  const context = of.context === undefined ? undefined : fields[of.context];
  // The dialogs of a data set stand alone, even where they begin alike.
  const take = (): Row => Object.assign(reader.take({ line, fields })[0], { link: undefined });
  if (of.context === undefined || typeof context !== 'string') return take();

  if (!hasPrefix(context)) {
    fields[of.context] = context.split(/\r?\n/).filter((text) => text.trim());
  } else if (mayBeWhole && (response ?? '') === '') {
    delete fields[of.context];
    if (of.response !== undefined) delete fields[of.response];
    fields.messages = prefixedUtterances(context);
  } else {
    fields[of.context] = prefixedUtterances(context);
  }
  return take();
}
