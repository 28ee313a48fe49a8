/** The thread that reads, indexes and rewrites segments, so that none of it holds up a call. */
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../core/errors.ts';
import { createSegmentTasks } from './local/segment-tasks.ts';
import type { TaskReply, TaskRequest } from './local/worker-client.ts';
import { takeTurns } from './scheduling.ts';

const tasks = createSegmentTasks(workerData);
const inTurn = takeTurns();

parentPort?.on('message', async ({ id, name, args }: TaskRequest) => {
  const reply: TaskReply = await inTurn(() => Reflect.apply(tasks[name], tasks, args)).then(
    (result) => ({ id, result }),
    (error) => ({ id, error: messageOf(error) }),
  );
  parentPort?.postMessage(reply);
});
