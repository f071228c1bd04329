/** How a file is opened, whatever its records mean. */
export interface FileOptions {
  /** A file type or a layout, in place of the one that is detected. */
  inputFormat?: string;
  encoding?: string;
}

export interface ReadOptions extends FileOptions {
  /** `ROLE=COLUMN`, such as `response=reply`. `ROLE=` says that no column has the role. */
  map?: readonly string[];
  /** Columns that rate the row's turn, or its dialog where the row is a whole one. */
  ratingColumns?: readonly string[];
  /** Columns of turn rows that rate the whole dialog. */
  dialogRatingColumns?: readonly string[];
  /** The speaker whose utterances are scored: a name, or `first` or `second` to speak in each dialog. */
  agentSpeaker?: string;
  /** A file of references: rows with an `id`, or one per line. */
  references?: string;
  /** A file of contexts, one per line, or of the requests that the input answers. */
  contexts?: string;
  /** A file of ratings. */
  ratings?: string;
  /** The path to the list of rows inside a document, such as `data.results`. */
  rows?: string;
  /** Keeps reasoning and stop tokens in the responses. */
  raw?: boolean;
  skipInvalid?: boolean;
  /** Each file is a data set of its own, so that equal ids in two files are no duplicate. */
  dataSets?: boolean;
}
