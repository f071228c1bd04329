/** One long job, such as a download or a model's pass over the texts. */
export interface Task {
  advance(amount: number): void;
  finish(): void;
}

/** Whoever watches the work: the terminal for a command, nobody for the library. */
export interface Observer {
  /** Something that the user should know to read the result rightly. It is also kept in the result. */
  note(message: string): void;
  start(label: string, total: number, unit: string): Task;
}

export const UNOBSERVED: Observer = {
  note: () => undefined,
  start: () => ({ advance: () => undefined, finish: () => undefined }),
};

/** Passes everything on, each note only once, and keeps the notes for a result. */
export function recording(observer: Observer): Observer & { readonly notes: string[] } {
  const notes: string[] = [];
  return {
    notes,
    start: (...task) => observer.start(...task),
    note(message) {
      if (notes.includes(message)) return;
      notes.push(message);
      observer.note(message);
    },
  };
}
