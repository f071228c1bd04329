import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fixture, ROOT, scratch, write } from '../support/files.js';

test('a strict TypeScript program uses the packed library', () => {
  const [source, project] = [scratch(), scratch()];
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  // Without its scripts, since packing would build again under the other tests.
  write('package.json', JSON.stringify({ ...manifest, scripts: {} }), source);
  for (const folder of manifest.files) cpSync(join(ROOT, folder), join(source, folder), { recursive: true });
  const tarball = execFileSync('npm', ['pack', '--silent'], { cwd: source, encoding: 'utf8' }).trim();

  // The dependencies are linked, so that the test needs no registry. Only those that the package declares are there.
  const installed = (name) => join(project, 'node_modules', name);
  mkdirSync(installed('dialeval'), { recursive: true });
  execFileSync('tar', ['-xzf', join(source, tarball), '-C', installed('dialeval'), '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(installed(name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), installed(name));
  }

  cpSync(fixture('library/program.ts'), join(project, 'program.mts'));
  const node = (...args) => spawnSync(process.execPath, args, { cwd: project, encoding: 'utf8' });
  const compiled = node(
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    'program.mts',
  );
  expect(compiled).toMatchObject({ status: 0, stdout: '' });
  expect(JSON.parse(node('program.mjs').stdout)).toEqual({
    passed: false,
    value: 0.5,
    done: 2,
    aborted: 'AbortError',
    valid: true,
  });
});

test('the bundled command requires no package that Node 20.18 could only import', () => {
  const calls = new Set(readFileSync(join(ROOT, 'dist/command.cjs'), 'utf8').match(/\brequire\(\s*"[^"]+"\s*\)/g));
  expect(calls).toContain('require("apache-arrow")');
  const args = ['--no-experimental-require-module', '-e', [...calls].join(';')];
  expect(spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});
