/** A rater's answers and times, which the browser keeps between visits. */
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Form } from '../../analysis/people/form.js';

interface Saved {
  /** The task that is shown. One past the last is the end. */
  place: number;
  /** By task, the answer to each question. */
  answers: (string | null)[][];
  /** By task, how long it was on the screen. */
  milliseconds: number[];
}

export class Progress {
  saved: Saved;
  /** False once the browser has refused to keep the answers. */
  isKept = true;
  private readonly key: string;
  private shownSince: number | undefined;

  constructor(
    private readonly form: Form,
    private readonly onChange: () => void,
  ) {
    const { id, tasks, questions } = form;
    this.key = `dialeval-study-${id}`;
    this.saved = { place: 0, answers: tasks.map(() => questions.map(() => null)), milliseconds: tasks.map(() => 0) };
    this.update();
  }

  readonly isDone = (place: number): boolean => !this.saved.answers[place].includes(null);

  answer(question: number, value: string): void {
    this.update(({ answers, place }) => (answers[place][question] = value));
  }

  goTo(place: number): void {
    this.update((saved) => (saved.place = place));
  }

  /** Adds the time since the last call, and makes a change. It reads the answers first, as another tab may have added some. */
  update(change?: (saved: Saved) => void): void {
    const { place } = this.saved;
    this.withStorage(
      () => (this.saved = (JSON.parse(localStorage.getItem(this.key) ?? 'null') as Saved | null) ?? this.saved),
    );
    const now = performance.now();
    if (place < this.form.tasks.length) this.saved.milliseconds[place] += Math.round(now - (this.shownSince ?? now));
    this.shownSince = document.hidden ? undefined : now;
    this.saved.place = change ? place : this.saved.place;
    change?.(this.saved);
    this.withStorage(() => localStorage.setItem(this.key, JSON.stringify(this.saved)));
    this.onChange();
  }

  /** A row for each task that has an answer. No cell needs quotes, as none holds a user's text. */
  csv(): string {
    const { rater, questions, tasks } = this.form;
    const { answers, milliseconds } = this.saved;
    const rows = tasks.flatMap(({ item }, place) =>
      answers[place].some((answer) => answer !== null)
        ? [[item, rater, ...answers[place], milliseconds[place] / 1000]]
        : [],
    );
    const header = ['item', 'rater', ...questions.map(({ column }) => column), 'seconds'];
    return [header, ...rows].map((cells) => `${cells.join(',')}\n`).join('');
  }

  private withStorage(use: () => void): void {
    try {
      if (this.isKept) use();
    } catch {
      this.isKept = false;
    }
  }
}

export function useProgress(form: Form): Progress {
  const [, setChanges] = useState(0);
  const [progress] = useState(() => new Progress(form, () => setChanges((count) => count + 1)));
  // The clock stops while the page is hidden, which it also is before a reload.
  useLayoutEffect(() => document.addEventListener('visibilitychange', () => progress.update()), []);
  return progress;
}
