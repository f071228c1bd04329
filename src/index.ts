/// <reference types="node" preserve="true" />
/** The library: the functions behind the commands, with the flags as camelCase options. */
export type { CorrelateResult } from './analysis/agreement/correlate.js';
export type { BaselinesResult } from './analysis/baselines/baselines.js';
export type { RatingsResult } from './analysis/people/ratings.js';
export type { RateResult } from './analysis/people/study.js';
export type { ProfileResult } from './analysis/profile/profile.js';
export type { CompareResult } from './analysis/ranking/leaderboard.js';
export type { ScoreResult, ScoreRow } from './analysis/score.js';
export type { Validation as ValidateResult } from './analysis/validate.js';
export type { Answer as BotAnswer, BotFunction, Question as BotQuestion } from './bots/bot.js';
export type { PlayedRow } from './bots/play.js';
export type { Suite } from './bots/read-suite.js';
export { baselines, type BaselinesOptions } from './commands/baselines.js';
export { compare, type CompareOptions } from './commands/compare.js';
export { correlate, type CorrelateOptions } from './commands/correlate.js';
export type { Progress } from './commands/options/settings.js';
export { profile, type ProfileOptions } from './commands/profile.js';
export { rate, type RateOptions } from './commands/rate.js';
export { ratings, type RatingsOptions } from './commands/ratings.js';
export { report, type ReportOptions } from './commands/report.js';
export { run, type RunOptions, type RunResult } from './commands/run.js';
export { score, type ScoreOptions } from './commands/score.js';
export { validate, type ValidateOptions } from './commands/validate.js';
export { EnvironmentError, InputError } from './errors.js';
export type { Plugin, PluginTurn } from './metrics/custom.js';
export type { Input } from './readers/read.js';
