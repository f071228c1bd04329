import { fork } from 'node:child_process';
import { on } from 'node:events';
import { InputError } from '../../../errors.js';
import { packagePath } from '../../../package.js';
import { type OpenFile, wholeFile } from '../../io/open.js';
import type { Batch, BinaryContainer } from '../container.js';
import type { DecoderMessage, TableFormat } from './decoder.js';

/** What decoding a batch may take: far more than any sound file needs. */
const ALLOWANCE = { seconds: 5, secondsPerMB: 20, heapMB: 256, heapPerMB: 300, largestHeapMB: 4096 };

/** Arrow IPC, as a file (Feather) or as a stream (Hugging Face datasets). */
export const arrow: BinaryContainer = {
  name: 'arrow',
  cells: false,
  recognises: ({ head }) =>
    ['ARROW1\0', '\xff\xff\xff\xff'].some((mark) => head.toString('latin1', 0, mark.length) === mark),
  read: ({ file }) => decodeApart('Arrow', file),
};

export const parquet: BinaryContainer = {
  name: 'parquet',
  cells: false,
  recognises: ({ head }) => head.toString('latin1', 0, 5) === 'PAR1\x15',
  read: ({ file }) => decodeApart('Parquet', file),
};

/**
 * The libraries for these formats trust the lengths inside a file, so a damaged one can hang or crash them. They
 * therefore run in a process of their own, which is given limited time and memory.
 */
async function* decodeApart(format: TableFormat, file: OpenFile): AsyncGenerator<Batch> {
  const bytes = await wholeFile(file);
  const megabytes = bytes.length / 1e6;
  const heap = Math.min(ALLOWANCE.largestHeapMB, Math.ceil(ALLOWANCE.heapMB + ALLOWANCE.heapPerMB * megabytes));
  const child = fork(packagePath('dist/readers/containers/typed-tables/decoder.js'), [format], {
    execArgv: [`--max-old-space-size=${heap}`],
    serialization: 'advanced',
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  child.stdin?.on('error', () => undefined).end(bytes);
  let timer: NodeJS.Timeout | undefined;
  let problem = 'its lengths make no sense, or it unpacks to far more than its size';
  let line = 1;
  try {
    for await (const [message] of on(child, 'message', { close: ['disconnect'] }) as AsyncIterable<[DecoderMessage]>) {
      clearTimeout(timer);
      if (message.isDone) return;
      problem = message.problem ?? problem;
      yield (message.rows ?? []).map((fields) => ({ line: line++, fields }));
      timer = setTimeout(() => child.kill('SIGKILL'), 1000 * (ALLOWANCE.seconds + ALLOWANCE.secondsPerMB * megabytes));
    }
  } finally {
    clearTimeout(timer);
    child.kill('SIGKILL');
  }
  throw new InputError(`not a readable ${format} file (${problem}): write it again, or save it as JSON Lines`, {
    file: file.path,
  });
}
