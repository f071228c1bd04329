import { type Bot, functionBot } from '../bots/bot.js';
import { agentOf, type Play, playAll, type PlayedRow } from '../bots/play.js';
import { commandBot, moduleBot, OutOfStep } from '../bots/process-bot.js';
import { readSuite, type Suite } from '../bots/read-suite.js';
import { digestOf } from '../bots/script.js';
import { EnvironmentError, InputError } from '../errors.js';
import { hasCrashed } from '../hierarchy/call.js';
import { groupBy } from '../hierarchy/units.js';
import type { Observer } from '../observer.js';
import { pick } from '../option.js';
import { READ_OPTIONS } from '../readers/options.js';
import type { Input } from '../readers/read.js';
import { maskPersonalData, textOf } from '../text/masking.js';
import { MERGED, type Options, type Settings } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { RepliesFile } from './replies-file.js';
import { startCommand } from './start.js';

export type RunOptions = Options<'run'>;

export interface RunResult {
  schema: 1;
  /** By repeat, and then in the suite's order. `score` takes them as they are. */
  rows: PlayedRow[];
  /** The turns whose call failed, and those that were therefore not asked. */
  failed: number;
  /** The turns that were kept from an interrupted run. */
  resumed: number;
}

/** Plays a suite against a bot. A failed call is a row like any other, but a bot that answers nothing at all rejects. */
export async function run(suite: Suite, options: RunOptions = {}): Promise<RunResult> {
  const { settings, observer } = await startCommand('run', options);
  const { out, repeats, concurrency, timeout } = settings;
  checkOutputs(suite as Input, settings, { files: { '--out': out } });
  const bot = await botOf(settings, observer);
  const scripts = await readSuite(suite, pick(READ_OPTIONS, settings), observer);
  const plays = Array.from({ length: repeats }, (_, at) =>
    scripts.map((script) => ({ script, repeat: at + 1 })),
  ).flat();

  const file = out === undefined ? undefined : new RepliesFile(out, digestOf([scripts, bot.identity, repeats]));
  const done = finishedIn(file?.earlierRows() ?? [], plays);
  const kept = [...done.values()].flat();
  if (kept.length > 0)
    observer.note(`Resumed after ${done.size} of ${plays.length} dialogs. To start afresh, delete ${out}.`);
  observer.signal?.throwIfAborted();
  file?.begin(kept);
  try {
    const hasAnswered = !kept.every(hasCrashed);
    const open = plays.filter((play) => !done.has(play));
    await playAll(open, bot, { concurrency, timeoutSeconds: timeout, hasAnswered }, observer, (play, rows) => {
      file?.add(rows);
      done.set(play, rows);
    });
  } catch (error) {
    if (error instanceof OutOfStep) file?.finish([]);
    throw error;
  }

  const rows = plays.flatMap((play) => done.get(play) ?? []);
  file?.finish(rows);
  const failed = rows.filter(hasCrashed);
  if (failed.length === rows.length)
    throw new EnvironmentError(`every call to the bot failed. The first: ${errorIn(rows[0])}`);
  if (failed.length > 0)
    observer.note(
      `${failed.length} of ${rows.length} turns failed. The first is ${failed[0].id}: ${errorIn(failed[0])}`,
    );
  return { schema: 1, rows, failed: failed.length, resumed: kept.length };
}

/** An error may quote a password that only the words of its dialog show to be one. */
const errorIn = (row: PlayedRow): string => maskPersonalData(row.error!, [textOf(row)]);

async function botOf(settings: Settings<'run'>, observer: Observer): Promise<Bot> {
  const { fromConfig } = settings[MERGED];
  // A flag for one kind of bot replaces what a config file says of another.
  const hasFlag = (name: 'bot' | 'botCommand'): boolean => settings[name] !== undefined && !fromConfig.includes(name);
  const bot = hasFlag('botCommand') && !hasFlag('bot') ? undefined : settings.bot;
  const command = hasFlag('bot') && !hasFlag('botCommand') ? undefined : settings.botCommand;
  if ((bot === undefined) === (command === undefined))
    throw new InputError('name one bot: --bot FILE.mjs, --bot-command CMD, or --bot URL with --bot-model NAME');

  const { botModel: model, timeout: timeoutSeconds } = settings;
  if (typeof bot === 'string' && /^\s*([a-z]{2,}:\/\/|[\w.]+:\d+(\/|$))/i.test(bot)) {
    if (model === undefined) throw new InputError('a server needs the name of a model: add --bot-model NAME');
    const { serverBot } = await import('../bots/server-bot.js');
    return serverBot({ url: bot, isFromConfig: fromConfig.includes('bot'), model, timeoutSeconds }, observer);
  }
  if (model !== undefined && !fromConfig.includes('botModel'))
    throw new InputError('--bot-model is for a server: give its address with --bot, as in http://localhost:8080/v1');
  if (bot === undefined) return commandBot(command!, observer);
  if (typeof bot === 'function') return functionBot(bot);
  if (!/\.[mc]?[jt]s$/i.test(bot))
    throw new InputError('--bot takes a JavaScript module or an address (any other program goes in --bot-command)');
  return moduleBot(bot, observer);
}

/** A dialog that lacks a turn is played again from its start, since a bot may keep its own state. */
function finishedIn(rows: readonly PlayedRow[], plays: readonly Play[]): Map<Play, PlayedRow[]> {
  const byDialog = groupBy(rows, ({ agent, dialog }) => `${agent} ${dialog}`);
  return new Map(
    plays.flatMap((play): [Play, PlayedRow[]][] => {
      const own = byDialog.get(`${agentOf(play.repeat)} ${play.script.name}`);
      return own?.length === play.script.turns.length ? [[play, own]] : [];
    }),
  );
}
