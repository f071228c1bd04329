import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { foreignShare } from '../../text/english.js';
import { functionWords, type LexiconEnvironment } from './resources.js';

const SAMPLED_TURNS = 200;
const NOTED_SHARE = 0.3;

/** Makes the function that notes the systems whose responses do not look like English. */
export function languageNotes(environment: LexiconEnvironment): Promise<(turns: readonly Turn[]) => string[]> {
  return environment.shared('language notes', async () => {
    const { lexicon } = await functionWords(environment, undefined);
    let notes: string[] | undefined;
    const looksForeign = (turns: readonly Turn[]): boolean => {
      const step = Math.ceil(turns.length / SAMPLED_TURNS);
      const responses = turns.filter((_, place) => place % step === 0).map((turn) => turn.response);
      return foreignShare(responses, lexicon) >= NOTED_SHARE;
    };
    return (turns: readonly Turn[]) =>
      (notes ??= [...groupBy(turns, (turn) => turn.dialog.agent.system.name)]
        .filter(([, members]) => looksForeign(members))
        .map(
          ([system]) =>
            `Many responses of ${system} do not look like English. ` +
            'The lexicons that ship with the human-centered metrics are English, and mean little on other text.',
        ));
  });
}
