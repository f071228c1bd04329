import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { dirname, join } from 'node:path';

const read = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');

/** A control group's own quota in processors, under cgroup v2 or v1. */
function quotaOf(group: string): number {
  const v1 = (): string => `${read(join(group, 'cpu.cfs_quota_us'))} ${read(join(group, 'cpu.cfs_period_us'))}`;
  const [quota, period] = (read(join(group, 'cpu.max')) || v1()).split(' ').map(Number);
  return quota > 0 ? quota / period : Infinity;
}

/** The processors' worth of time that a container or a scheduler allows: the tightest quota of any enclosing group. */
export function cpuQuota(root = '/'): number {
  let quota = Infinity;
  for (const line of read(join(root, 'proc/self/cgroup')).split('\n')) {
    const [, controllers, path] = /^\d+:(|(?:\w+,)*cpu(?:,\w+)*):(\/.*)$/.exec(line) ?? [];
    if (path === undefined) continue;
    for (let group = path; ; group = dirname(group)) {
      quota = Math.min(quota, quotaOf(join(root, 'sys/fs/cgroup', controllers, group)));
      if (group === '/') break;
    }
  }
  return quota;
}

/**
 * The threads that this process may use, or `undefined` if it has the whole machine. onnxruntime then takes one per
 * physical core, but it sees neither quotas nor affinity masks.
 */
export function threadLimit(): number | undefined {
  const allowed = Math.min(availableParallelism(), Math.max(1, Math.floor(cpuQuota())));
  return allowed < cpus().length ? allowed : undefined;
}
