import { openaiCompletions } from '../../dialects/openai-chat/completions.ts';
import { readJson } from '../body.ts';
import { callFrom, headerReader, serveCall } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

export function completionRoutes(app: App, { pipeline }: Services): void {
  app.post('/v1/completions', async (c) => {
    const request = openaiCompletions.decodeRequest(await readJson(c), headerReader(c));
    const run = pipeline.run({ ...callFrom(c, 'openai-completions', request), operation: 'completion' });
    return serveCall(c, run, openaiCompletions, request);
  });
}
