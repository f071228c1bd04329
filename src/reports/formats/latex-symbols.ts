import { escapeLatex } from './escape.js';

const SIGNS: Partial<Record<string, string>> = {
  '↑': '\\uparrow',
  '↓': '\\downarrow',
  '±': '\\pm',
  '−': '-',
  '†': '\\dagger',
  '≤': '\\leq',
  '≥': '\\geq',
  '≈': '\\approx',
  '≠': '\\neq',
  '∞': '\\infty',
};

const GREEK_LETTERS: Partial<Record<string, string>> = {
  α: '\\alpha',
  β: '\\beta',
  γ: '\\gamma',
  δ: '\\delta',
  ε: '\\varepsilon',
  ζ: '\\zeta',
  η: '\\eta',
  θ: '\\theta',
  ι: '\\iota',
  κ: '\\kappa',
  λ: '\\lambda',
  μ: '\\mu',
  ν: '\\nu',
  ξ: '\\xi',
  π: '\\pi',
  ρ: '\\rho',
  σ: '\\sigma',
  τ: '\\tau',
  υ: '\\upsilon',
  φ: '\\phi',
  χ: '\\chi',
  ψ: '\\psi',
  ω: '\\omega',
  Γ: '\\Gamma',
  Δ: '\\Delta',
  Θ: '\\Theta',
  Λ: '\\Lambda',
  Ξ: '\\Xi',
  Π: '\\Pi',
  Σ: '\\Sigma',
  Φ: '\\Phi',
  Ψ: '\\Psi',
  Ω: '\\Omega',
};

/**
 * A text for LaTeX, with its mathematical signs in math mode, since pdfLaTeX stops at most of them. A Greek letter, as in
 * the name of an ablation, is such a sign unless the text has Greek words.
 */
export function typeset(text: string): string {
  const hasGreekWords = /\p{Script=Greek}{3}/u.test(text);
  return escapeLatex(text).replace(/\P{ASCII}/gu, (character) => {
    const command = SIGNS[character] ?? (hasGreekWords ? undefined : GREEK_LETTERS[character]);
    return command === undefined ? character : `$${command}$`;
  });
}
