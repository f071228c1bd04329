import type { Verdict } from '../../analysis/checks/checks.js';
import { type Check, checksOf } from '../../analysis/checks/list.js';
import type { Provenance } from '../../analysis/provenance.js';
import { groupBy } from '../../hierarchy/units.js';
import { linesOf } from '../views/verdict.js';
import { escapeXml } from './escape.js';
import { footerOf } from './left-out.js';
import { notesOf } from './summary.js';

/** Some CI systems take a file without a test case for an error. */
const UNCHECKED: Check = {
  kind: 'gate',
  subject: 'scored',
  name: 'scored',
  outcome: 'passed',
  passed: true,
  figures: ['The input was scored. No gate and no baseline was given.'],
  turns: [],
};

/** JUnit XML: a suite for the gates and one for the baseline, each with the run's notes, and a test case for each check. */
export function junit(result: Verdict & Provenance): string {
  const asked = checksOf(result);
  const checks = asked.length > 0 ? asked : [UNCHECKED];
  const notes = [...footerOf({ json: result, tables: [] }), ...notesOf(result)].map(escapeXml);
  const suites = [...groupBy(checks, ({ kind }) => kind)].flatMap(([kind, members]) => [
    `  <testsuite name="dialeval.${kind}" ${counts(members)}>`,
    ...members.flatMap((check) => testCase(check, kind === 'baseline' ? result.baseline?.remedy : undefined)),
    ...(notes.length > 0 ? [`    <system-out>${notes.join('\n')}</system-out>`] : []),
    '  </testsuite>',
  ]);
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites name="dialeval" ${counts(checks)}>`];
  return [...head, ...suites, '</testsuites>', ''].join('\n');
}

function counts(checks: readonly Check[]): string {
  const failures = checks.filter(({ passed }) => !passed).length;
  const skipped = checks.filter(({ passed, outcome }) => passed && outcome === 'inconclusive').length;
  return `tests="${checks.length}" failures="${failures}" errors="0"${skipped > 0 ? ` skipped="${skipped}"` : ''}`;
}

/** The body says everything, the reason too, since GitLab shows nothing else. */
function testCase({ kind, name, outcome, passed, reason, figures, turns }: Check, remedy?: string): string[] {
  const lines = [
    ...(reason === undefined ? [] : [`${name}: ${reason}.`]),
    ...figures,
    ...turns
      .map(linesOf)
      .flatMap(([[, place], ...texts]) => ['', place, ...texts.map(([label, text]) => `  ${label}: ${text}`)]),
    ...(remedy && !passed ? ['', remedy] : []),
  ];
  const [body, message] = [lines.map(escapeXml).join('\n'), escapeXml(reason ?? '')];
  return [
    `    <testcase classname="dialeval.${kind}" name="${escapeXml(name)}">`,
    ...(passed && outcome === 'inconclusive' ? [`      <skipped message="${message}">${body}</skipped>`] : []),
    passed
      ? `      <system-out>${body}</system-out>`
      : `      <failure type="${kind}" message="${message}">${body}</failure>`,
    '    </testcase>',
  ];
}
