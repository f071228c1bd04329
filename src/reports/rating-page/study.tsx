import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Form } from '../../analysis/people/form.js';
import { useProgress } from './progress.js';
import { TaskView } from './task.js';

export function Study({ form }: { form: Form }): VNode {
  const { rater, questions, tasks } = form;
  const progress = useProgress(form);
  const { place, answers } = progress.saved;
  const done = tasks.filter((_, at) => progress.isDone(at)).length;
  const back = (): void => progress.goTo(place - 1);

  function save(): void {
    progress.update();
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([progress.csv()], { type: 'text/csv' }));
    link.download = `${rater}.csv`;
    link.click();
  }

  return (
    <>
      <header>
        <h1>Rating study</h1>
        <progress aria-label="Items answered" value={done} max={tasks.length} />
        <span class="faint">
          {done} of {tasks.length} answered
        </span>
        {place < tasks.length && (
          <button disabled={done === 0} onClick={save}>
            Save so far
          </button>
        )}
        {!progress.isKept && (
          <p class="failed" role="alert">
            This browser does not keep your answers. Save them before you close or reload the page.
          </p>
        )}
        {progress.isKept && place === 0 && (
          <p class="faint">
            This browser keeps your answers, so you can stop and come back. The time for each item is recorded. Nothing
            is sent: at the end, you save a file and send it back.
          </p>
        )}
      </header>
      {place < tasks.length ? (
        <TaskView
          key={place}
          task={tasks[place]}
          title={`Item ${place + 1} of ${tasks.length}`}
          questions={questions}
          answers={answers[place]}
          onAnswer={(question, value) => progress.answer(question, value)}
          onNext={() => progress.goTo(place + 1)}
          onBack={place > 0 ? back : undefined}
        />
      ) : (
        <End file={`${rater}.csv`} onSave={save} onBack={back} />
      )}
    </>
  );
}

function End({ file, onSave, onBack }: { file: string; onSave: () => void; onBack: () => void }): VNode {
  const saveButton = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => saveButton.current!.focus(), []);
  return (
    <main>
      <section>
        <h2>You have answered every item. Thank you.</h2>
        <p>Save your answers, and send the file {file} to the person who gave you this page.</p>
        <div class="steps">
          <button onClick={onBack}>Back</button>
          <button ref={saveButton} class="primary" onClick={onSave}>
            Save answers
          </button>
        </div>
      </section>
    </main>
  );
}
