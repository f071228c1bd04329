/** What a rater is given. It goes into the rating page and the sheet as it is, so it names no system. */

/** One text with its label, such as an utterance or a retrieved passage. */
export interface Passage {
  kind: 'reference' | 'context' | 'reply';
  label: string;
  text: string;
}

/** One reply to rate, or two to choose between. */
export interface Task {
  item: string;
  /** What leads up to the replies, as far as it is the same for them. */
  context: Passage[];
  sides: Passage[][];
}

export interface Question {
  /** The column that holds the answers, such as `rating.empathy`. */
  column: string;
  text: string;
  /** `key` chooses it on a keyboard, and `value` is what the file gets. */
  choices: { key: string; value: string; meaning: string }[];
}

export interface Form {
  /** A digest of the questions and tasks, under which the browser keeps the answers. */
  id: string;
  rater: string;
  questions: Question[];
  /** In this rater's order. */
  tasks: Task[];
}
