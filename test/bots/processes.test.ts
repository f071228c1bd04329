import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { run } from '../../src/index.js';
import { BIN, dialeval } from '../support/cli.js';
import { fixture, write } from '../support/files.js';
import { newFile, rowsIn, suiteOf } from './support.js';

const BOT = fixture('bots', 'unruly-bot.mjs');
const botCommand = `"${process.execPath}" "${BOT}" serve`;

/** A suite for the unruly bot, the processes that the bot has had, and those of them that still run. */
function watched(...dialogs) {
  const log = newFile('pids');
  const suite = { dialogs: suiteOf(...dialogs).dialogs.map((dialog, place) => ({ ...dialog, id: `${log}-${place}` })) };
  const pids = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  function running() {
    const states = spawnSync('ps', ['-o', 'stat=', '-p', [process.pid, ...pids()].join()], { encoding: 'utf8' });
    // This process is listed too, which shows that `ps` works.
    return states.stdout.match(/^[^Z\s]/gm).length - 1;
  }
  return { suite, pids, running };
}

test.concurrent.each([
  ['module', { bot: BOT }],
  ['command', { botCommand }],
])('a hanging, crashing, chatty and slow %s loses no row, and leaves no process', async (_, bot) => {
  const { suite, running } = watched(['chatty', 'slow'], ['hang', 'a'], ['crash', 'b'], ['c']);
  const out = newFile();
  await run(suite, { ...bot, out, timeout: 6, concurrency: 1 });
  const rows = rowsIn(out);
  expect(rows.map(({ response, error }) => error ?? response)).toEqual([
    'Re: chatty',
    'Re: slow',
    'no answer: the bot did not answer within 6 s',
    'not asked, as an earlier turn failed',
    "no answer: the bot's process exited with 7",
    'not asked, as an earlier turn failed',
    'Re: c',
  ]);
  expect(rows[1].latency_ms).toBeGreaterThanOrEqual(295);
  expect(running()).toBe(0);
});

test('an answer too many is never taken for the next reply', async () => {
  const { suite, running } = watched(['twice', 'a', 'b']);
  const out = newFile();
  await expect(run(suite, { botCommand, out })).rejects.toThrow(/more answers than it got questions/);
  expect([rowsIn(out), running()]).toEqual([[], 0]);
});

test("an answer may hold Python's NaN", async () => {
  const botCommand = `read line; echo "{'response': 'a log'}"; echo '{"response": "Yes.", "cost": NaN}'`;
  expect((await run(suiteOf(['a']), { botCommand, timeout: 5 })).rows).toMatchObject([{ response: 'Yes.' }]);
});

test('Ctrl-C ends the bot, and keeps the dialogs that are done', async () => {
  const { suite, pids, running } = watched(['a'], ['hang']);
  const out = newFile();
  const args = ['run', write('suite.json', JSON.stringify(suite)), '--bot', BOT, '--concurrency', '1', '--out', out];
  const child = spawn(process.execPath, [BIN, ...args], { stdio: 'ignore' });
  while (pids().length < 4 && child.exitCode === null) await setTimeout(50);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect([rowsIn(out).map(({ response }) => response), running()]).toEqual([['Re: a'], 0]);
});

test('the command exits with 0 after a failed turn, and with 3 if the bot never answers', () => {
  const suite = write('suite.json', JSON.stringify(suiteOf(['a', 'b'])));
  const once = dialeval(['run', suite, '--bot-command', `read line; echo '"Yes."'`]);
  expect([once.status, once.stdout.trim().split('\n').length]).toEqual([0, 2]);
  expect(once.stderr).toMatch(/1 of 2 turns failed/);
  const never = dialeval(['run', suite, '--bot-command', 'exit 5']);
  expect(never).toMatchObject({ status: 3, stderr: expect.stringMatching(/every call.*exited with 5/) });
});
