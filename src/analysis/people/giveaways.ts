import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { habitsOnlyIn } from '../../metrics/predicted/formatting.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';

/** A name of fewer letters would be found in any text. */
const SHORTEST_NAME = 4;

/** Says what in the replies lets a rater tell their system: its name, or a formatting that another system lacks. */
export function noteGiveaways(turns: readonly Turn[], observer: Observer): void {
  const systems = Array.from(
    groupBy(turns, ({ dialog }) => dialog.agent.system.name),
    ([name, own]) => ({ name, replies: own.map(({ response }) => response) }),
  );
  for (const { name, replies } of systems) {
    const naming = replies.filter((reply) => reply.toLowerCase().includes(name.toLowerCase())).length;
    if (naming > 0 && name.length >= SHORTEST_NAME)
      observer.note(`Raters see the replies as they are, and ${naming} of ${quoted([name])} hold that name.`);
    const habits = new Set(systems.flatMap((other) => habitsOnlyIn(replies, other.replies)));
    if (habits.size > 0) {
      observer.note(
        `The replies of ${quoted([name])} are ${[...habits].join(' and ')}, unlike another system's. Raters can tell them apart, and may mark them down: format all alike before you make the study.`,
      );
    }
  }
}
