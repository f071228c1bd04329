// A metric of your own: dialeval score examples/support-bots.jsonl --plugin examples/questions.mjs --preset lexical
export default {
  id: 'custom.questions',
  description: 'The share of responses that ask the partner something',
  direction: 'higher',
  range: [0, 1],
  score: ({ response }) => Number(response.includes('?')),
};
