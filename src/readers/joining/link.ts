import type { Row, TurnRow } from '../../hierarchy/rows.js';

/** How a row of a log may belong with other rows. */
export interface Link {
  /**
   * - `always`: the row is one call. It joins the calls of its dialog or session, and the call that its history ends with.
   * - `if-growing`: it may as well be a whole dialog, so it joins only where the file is a log of growing histories.
   * - `steps`: it only takes in the earlier calls of its own turn, which called tools.
   * - `never`: it stands alone.
   */
  join: 'always' | 'if-growing' | 'steps' | 'never';
  /** Rows of different sessions never join. */
  session?: string;
  /** In milliseconds. */
  time?: number;
  /** The `id` of the call that this one goes on from. */
  previous?: string;
  /** The model that was asked for. The one that answered often has a date added to its name. */
  requested?: string;
  /** Says of a row of messages that only its last turn is new, and the rest is what the model was sent. */
  lastTurnOnly?: boolean;
}

export type LinkedRow = Row & { link?: Link };
export type LinkedTurn = TurnRow & { link?: Link };
