import { RowReader } from '../row-reader.js';
import { hasAll, type Layout } from '../layout.js';

const SIGNALS = {
  er: 'er',
  ip: 'ip',
  ex: 'ex',
  ei: 'intent',
  big5: 'extraversion',
  mbti_i: 'introversion',
  mbti_t: 'thinking',
};

/** `_g` is the prediction for the generated text, `_t` for the true one. */
const SIGNAL_COLUMNS = new Map(
  Object.entries(SIGNALS).flatMap(([column, signal]) => [
    [`${column}_g`, `signal.${signal}`],
    [`${column}_t`, `reference_signal.${signal}`],
  ]),
);

/** The results that the StyEmp authors published. */
export const styemp: Layout = {
  name: 'styemp',
  recognises: (first) => hasAll(first, 'generated', 'true') && !hasAll(first, 'response'),
  start: (input) => new RowReader(input, { response: ['generated'], reference: ['true'], grouped: SIGNAL_COLUMNS }),
};
