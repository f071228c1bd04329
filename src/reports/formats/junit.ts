import type { Verdict } from '../../analysis/checks/checks.js';
import { groupBy } from '../../hierarchy/units.js';
import { escapeXml } from './escape.js';
import { type Check, checksOf } from '../views/verdict.js';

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
  const failures = checks.filter(({ failure }) => failure !== undefined).length;
  return `tests="${checks.length}" failures="${failures}" errors="0"`;
}

function testCase({ kind, name, failure, evidence }: Check): string[] {
  const text = evidence.map(escapeXml).join('\n');
  return [
    `    <testcase classname="dialeval.${kind}" name="${escapeXml(name)}">`,
    failure === undefined
      ? `      <system-out>${text}</system-out>`
      : `      <failure type="${kind}" message="${escapeXml(failure)}">${text}</failure>`,
    '    </testcase>',
  ];
}
