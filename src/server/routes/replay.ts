import * as z from 'zod';
import { replay, replayInput } from '../../pipeline/replay.ts';
import { readInput } from '../body.ts';
import { hangUpSignal, sendLines } from '../respond.ts';
import type { App, Services } from '../services.ts';

const streamableInput = replayInput.extend({ stream: z.boolean().optional() });

export function replayRoutes(app: App, { pipeline, storage }: Services): void {
  app.post('/v1/replay', async (c) => {
    const input = await readInput(c, streamableInput);
    const context = { pipeline, calls: storage.calls, caller: c.get('caller'), signal: hangUpSignal(c) };
    if (!input.stream) return c.json(await replay(input, context));
    return sendLines(c, async (send) => send(await replay(input, { ...context, onText: (delta) => send({ delta }) })));
  });
}
