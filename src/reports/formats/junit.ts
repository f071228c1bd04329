import type { Verdict } from '../../analysis/checks/checks.js';
import { groupBy } from '../../hierarchy/units.js';
import { type Check, checksOf } from '../views/verdict.js';
import { escapeXml } from './escape.js';

/** JUnit XML: a suite for the gates and one for the baseline, and a test case for each check. */
export function junit(verdict: Verdict): string {
  const checks = checksOf(verdict);
  const suites = [...groupBy(checks, ({ kind }) => kind)].flatMap(([kind, members]) => [
    `  <testsuite name="dialeval.${kind}" ${counts(members)}>`,
    ...members.flatMap(testCase),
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
function testCase({ kind, name, outcome, passed, reason, figures, turns }: Check): string[] {
  const lines = [
    ...(reason === undefined ? [] : [`${name}: ${reason}.`]),
    ...figures,
    ...turns.flatMap(([[, place], ...texts]) => ['', place, ...texts.map(([label, text]) => `  ${label}: ${text}`)]),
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
