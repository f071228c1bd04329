// How well values agree with labels of 0 and 1.

/** Values that are undefined are left out. */
export function auc(values, labels) {
  const [yes, no] = [true, false].map((wanted) =>
    values.filter((value, place) => value !== null && Boolean(labels[place]) === wanted),
  );
  const wins = yes.reduce((sum, a) => sum + no.reduce((own, b) => own + (Math.sign(a - b) + 1) / 2, 0), 0);
  return wins / yes.length / no.length;
}

export function f1(values, labels, threshold = 0.5) {
  const found = values.map((value) => value >= threshold);
  const both = found.filter((isFound, place) => isFound && labels[place]).length;
  return (2 * both) / (found.filter(Boolean).length + labels.filter(Boolean).length);
}
