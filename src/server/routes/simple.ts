import { recordOf } from '../../pipeline/pipeline.ts';
import { simpleCall, simpleInput, simpleResult } from '../../pipeline/simple.ts';
import { readInput } from '../body.ts';
import { callFrom, serveWhole } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

export function simpleRoutes(app: App, { pipeline }: Services): void {
  app.post('/v1/completion', async (c) => {
    const call = simpleCall(await readInput(c, simpleInput));
    const run = pipeline.run({ ...callFrom(c, 'completion', call.request), ...call });
    return serveWhole(c, run, (answer) => simpleResult(answer, recordOf(run)));
  });
}
