import { Worker } from 'node:worker_threads';
import { builtFile } from '../../core/assets.ts';
import { GatewayError, messageOf } from '../../core/errors.ts';
import { storeClosed } from '../files.ts';
import type { SegmentTasks } from './segment-tasks.ts';

const IDLE_MS = 60_000;

export interface TaskRequest {
  readonly id: number;
  readonly name: keyof SegmentTasks;
  readonly args: readonly unknown[];
}

export interface TaskReply {
  readonly id: number;
  readonly result?: unknown;
  readonly error?: string;
}

export interface IndexWorker {
  run<Name extends keyof SegmentTasks>(
    name: Name,
    ...args: Parameters<SegmentTasks[Name]>
  ): Promise<Awaited<ReturnType<SegmentTasks[Name]>>>;
  close(): Promise<void>;
}

/** The thread starts when it is needed and ends when it has been idle, which gives its memory back. */
export function createIndexWorker(folder: string): IndexWorker {
  const waiting = new Map<number, (reply: TaskReply) => void>();
  let thread: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  let lastId = 0;
  let closed = false;

  function start(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: 8 };
    return new Worker(builtFile('index-worker.js'), { workerData: folder, execArgv: [], resourceLimits })
      .on('message', settle)
      .on('error', (error) => void stop(`The history's index failed: ${messageOf(error)}`));
  }

  function settle(reply: TaskReply): void {
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
    if (waiting.size || !thread) return;
    thread.unref();
    idle = setTimeout(stop, IDLE_MS).unref();
  }

  async function stop(error = storeClosed().message): Promise<void> {
    const stopping = thread;
    thread = undefined;
    clearTimeout(idle);
    for (const id of waiting.keys()) settle({ id, error });
    await stopping?.terminate();
  }

  return {
    run: (name, ...args) =>
      new Promise((resolve, reject) => {
        if (closed) throw storeClosed();
        clearTimeout(idle);
        thread ??= start();
        thread.ref();
        thread.postMessage({ id: ++lastId, name, args } satisfies TaskRequest);
        waiting.set(lastId, ({ result, error }) =>
          error === undefined ? resolve(result as never) : reject(new GatewayError('unavailable', error)),
        );
      }),
    close() {
      closed = true;
      return stop();
    },
  };
}
