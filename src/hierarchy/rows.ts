import type { Call } from './call.js';
import type { Fields, Predictions, Ratings, Speaker, Utterance } from './levels.js';

/** What every reader makes of its format. The builder fills in what is left out. */
export type Row = TurnRow | DialogRow;

export interface Said {
  speaker: Speaker;
  text: string;
}

/** What may come with a response. */
export interface Annotations {
  references?: readonly string[];
  ratings?: Ratings;
  meta?: Fields<unknown>;
  call?: Call;
  signals?: Predictions;
  referenceSignals?: Predictions;
  /** What the user should know about how the response was read. Notes count the turns that have each. */
  notices?: readonly string[];
}

interface RowBase {
  /** Where the row starts in its file. */
  line?: number;
  system?: string;
  agent?: string;
  dialog?: string;
  /** Says that `dialog` is only the number of the row that it once came from. */
  numbered?: boolean;
  id?: string;
  dialogRatings?: Ratings;
}

export interface TurnRow extends RowBase, Annotations {
  turn?: number;
  context?: readonly Said[];
  /** Utterances of another turn that come before `context`. They are shared, not copied, so long dialogs stay cheap. */
  earlier?: Utterance;
  response: string;
  /** What the partner said after the dialog's last turn. */
  closing?: readonly string[];
}

export interface Message extends Said, Annotations {
  /** The id of the turn's first call to a tool, by which the steps of one turn are told from those of another. */
  toolCallId?: unknown;
}

/** A whole conversation. Its `meta` goes to each of its turns. */
export interface DialogRow extends RowBase {
  messages: readonly Message[];
  meta?: Fields<unknown>;
}
