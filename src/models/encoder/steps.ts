import type { Task } from '../../observer.js';
import { inBatches } from '../onnx/batches.js';
import type { Session } from '../onnx/session.js';
import type { Body } from './body.js';
import type { Plan, Text } from './branch.js';

const tokensOf = (text: Text): number => text.ids.length;
const countTokens = (texts: readonly Text[]): number => texts.reduce((sum, text) => sum + tokensOf(text), 0);

/** Runs the texts of a pass in batches. While one runs, the one before it is delivered, and the one after it is packed. */
export async function runPlans(
  plans: readonly Plan[],
  body: Body,
  session: Session,
  startTask: (tokens: number) => Task,
): Promise<void> {
  const wanted = plans.map((plan) => new Set(plan.texts));
  const inOrder = plans.toSorted((a, b) => Number(b.keepsOrder) - Number(a.keepsOrder));
  const texts = [...new Set(inOrder.flatMap((plan) => plan.texts))];
  const packed = new WeakMap<readonly Text[], ReturnType<Body['feed']>>();
  const pack = (batch: readonly Text[]): ReturnType<Body['feed']> =>
    packed.get(batch) ??
    body.feed(
      batch,
      wanted.map((own) => batch.filter((text) => own.has(text))),
    );
  const undelivered: (() => void)[] = [];
  const deliver = (): void => undelivered.splice(0).forEach((each) => each());

  const run = async (batch: readonly Text[], budget: number, next: readonly Text[]): Promise<void> => {
    const { feeds, packings } = pack(batch);
    const steps = plans.map((plan, index) => plan.step(packings[index].texts as Text[], packings[index], budget));
    for (const step of steps) Object.assign(feeds, step.feeds);
    const meanwhile = (): void => {
      deliver();
      packed.set(next, pack(next));
    };
    const [results] = await Promise.all([session.run(feeds), Promise.resolve().then(meanwhile)]);
    for (const step of steps) {
      step.keep?.(results);
      undelivered.push(() => step.deliver(results));
    }
  };
  const catchUp = async (budget: number): Promise<void> => {
    while (plans.some((plan) => plan.isBehind?.())) await run([], budget, []);
  };

  let lastBudget = session.tokenBudget;
  const task = startTask(countTokens(texts));
  await inBatches(texts, { budget: session.tokenBudget, tokensOf }, async (batch, budget, next) => {
    await catchUp(budget);
    await run(batch, budget, next);
    task.advance(countTokens(batch));
    lastBudget = budget;
  });
  await catchUp(lastBudget);
  deliver();
}
