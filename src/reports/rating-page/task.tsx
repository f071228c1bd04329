import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Passage, Question, Task } from '../../analysis/people/form.js';
import { Said } from '../page/text/turn.js';

interface TaskProps {
  task: Task;
  title: string;
  questions: readonly Question[];
  answers: readonly (string | null)[];
  onAnswer: (question: number, value: string) => void;
  onNext: () => void;
  onBack?: () => void;
}

const said = (passages: readonly Passage[]): VNode[] =>
  passages.map((passage) => <Said {...passage} isLiteral={passage.kind === 'reference'} />);

/** One task with its questions. A digit answers the marked question and marks the next, and Enter goes on. */
export function TaskView({ task, title, questions, answers, onAnswer, onNext, onBack }: TaskProps): VNode {
  const [current, setCurrent] = useState(Math.max(0, answers.indexOf(null)));
  const [wasRefused, setRefused] = useState(false);
  const [heading, form] = [useRef<HTMLHeadingElement>(null), useRef<HTMLFormElement>(null)];
  const boxOf = (question: number): HTMLElement => form.current!.querySelectorAll('fieldset')[question];

  function submit(event: Event): void {
    event.preventDefault();
    if (!answers.includes(null)) return onNext();
    setRefused(true);
    boxOf(answers.indexOf(null)).querySelector('input')!.focus();
  }
  function press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.key === 'Enter' && !(event.target instanceof HTMLButtonElement)) return submit(event);
    const choice = questions[current].choices.find(({ key }) => key === event.key);
    if (!choice) return;
    onAnswer(current, choice.value);
    setCurrent((current + 1) % questions.length);
    boxOf(Math.min(current + 1, questions.length - 1)).scrollIntoView({ block: 'nearest' });
  }
  useLayoutEffect(() => {
    document.addEventListener('keydown', press);
    return () => document.removeEventListener('keydown', press);
  });
  useLayoutEffect(() => {
    heading.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);

  return (
    <main class={task.sides.length === 1 ? 'halves' : undefined}>
      <section>
        <h2 ref={heading} tabIndex={-1}>
          {title}
        </h2>
        {said(task.context)}
        {task.sides.length === 1 ? (
          said(task.sides[0])
        ) : (
          <div class="columns">
            {task.sides.map((side, place) => (
              <div>
                <h3>{'AB'[place]}</h3>
                {said(side)}
              </div>
            ))}
          </div>
        )}
      </section>
      <form ref={form} onSubmit={submit}>
        {questions.map(({ column, text, choices }, place) => (
          <fieldset class={place === current ? 'marked' : undefined} onFocusIn={() => setCurrent(place)}>
            <legend dir="auto">{text}</legend>
            {choices.map(({ key, value, meaning }) => (
              <label>
                <input
                  type="radio"
                  autocomplete="off"
                  name={column}
                  value={value}
                  checked={answers[place] === value}
                  onChange={() => onAnswer(place, value)}
                />
                <kbd>{key}</kbd>
                <bdi>{meaning}</bdi>
              </label>
            ))}
          </fieldset>
        ))}
        <p class="failed" role="alert">
          {wasRefused && answers.includes(null) && 'Answer every question before you go on.'}
        </p>
        <div class="steps">
          <button type="button" disabled={!onBack} onClick={onBack}>
            Back
          </button>
          <button class="primary">Next</button>
          <small class="keys">A number key answers the marked question. Enter goes on.</small>
        </div>
      </form>
    </main>
  );
}
