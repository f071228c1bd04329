// A bot of fixed rules, to try `dialeval run` with. Put your own agent's call in its place.
const departures = { 'B-204': '09:30', 'B-317': '17:45' };

export default async function answer({ messages }) {
  const said = messages.at(-1).content;
  const ref = said.match(/B-\d+/)?.[0];
  if (!ref) return 'Each passenger may bring 2 bags.';

  const name = /cancel/i.test(said) ? 'cancel_booking' : 'find_booking';
  if (!departures[ref]) {
    return {
      response: `I cannot find booking ${ref}.`,
      tool_calls: [{ name, arguments: { ref }, error: 'not found' }],
    };
  }
  const result = `Booking ${ref} ${name === 'cancel_booking' ? 'is cancelled' : `leaves at ${departures[ref]}`}.`;
  return { response: result, tool_calls: [{ name, arguments: { ref }, result }] };
}
