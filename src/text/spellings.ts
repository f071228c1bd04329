/** Contractions that are no other word without their apostrophe, unlike `we'll`, `I'd` and `it's`. */
const CONTRACTIONS = `
  ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't shouldn't wasn't weren't
  won't wouldn't i'm i've you're you've you'll you'd he's he'd she's it'll it'd we've they're they've they'll they'd
  that's that'll that'd there's here's what's who's where's how's could've should've would've must've might've y'all
`;

/** Each word, then how it is typed in chats. */
const CHAT = `
  you u; your ur; yourself urself; are r; because cuz coz bc bcuz cus; though tho; although altho; through thru;
  until til; about abt; before b4; what wat wut; please pls plz; thanks thx thanx thnx; people ppl; really rly;
  probably prolly; something somethin smth; nothing nothin; anything anythin; going goin; doing doin; love luv; okay ok
`;

const STANDARD = new Map<string, string>();
for (const word of CONTRACTIONS.trim().split(/\s+/)) STANDARD.set(word.replace("'", ''), word);
for (const group of CHAT.split(';')) {
  const [word, ...spellings] = group.trim().split(' ');
  for (const spelling of spellings) STANDARD.set(spelling, word);
}

const TRIPLED = /([a-z])\1\1/;
const squeeze = (word: string): string => word.replace(/(.)\1+/g, '$1');

/** Words that are drawn out for emphasis, as in `sooo`, by their letters with no repeats. */
const DRAWN_OUT = new Map(
  'so no yes very really too all you me oh wow love good cool please much way'
    .split(' ')
    .map((word) => [squeeze(word), word]),
);

/** Whether a lone letter is part of `u.s.`, `r&b`, `u-turn` or `r/cats`. */
function isInitial(tokens: readonly string[], place: number): boolean {
  const next = tokens[place + 1] ?? ' ';
  return '-/&'.includes(next) || (next === '.' && /^[b-hj-z]$/.test(tokens[place + 2] ?? ''));
}

/** The usual spelling of the token at a place: `you` for `u`, `don't` for `dont`, `so` for `sooo`. */
export function standardSpelling(tokens: readonly string[], place: number): string {
  const token = tokens[place];
  const standard = STANDARD.get(token);
  if (standard === undefined) {
    return (token.length > 3 && TRIPLED.test(token) && DRAWN_OUT.get(squeeze(token))) || token;
  }
  if (token.length > 1) return standard;
  const besidePronoun = [tokens[place - 1], tokens[place + 1]].some((word) => /^(u|you|we|they)$/.test(word));
  return isInitial(tokens, place) || (token === 'r' && !besidePronoun) ? token : standard;
}
