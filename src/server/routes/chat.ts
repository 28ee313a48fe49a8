import { isObject } from '../../core/json.ts';
import { loadTokenizer } from '../../core/tokens.ts';
import { anthropic } from '../../dialects/anthropic/index.ts';
import type { ClientDialect } from '../../dialects/dialect.ts';
import { openaiChat } from '../../dialects/openai-chat/index.ts';
import { readConversation } from '../body.ts';
import { callFrom, headerReader, serveCall } from '../serve-call.ts';
import type { App, Ctx, Services } from '../services.ts';

export function chatRoutes(app: App, { pipeline }: Services): void {
  async function serve(c: Ctx, dialect: ClientDialect): Promise<Response> {
    const request = dialect.decodeRequest(await readConversation(c), headerReader(c));
    return serveCall(c, pipeline.run(callFrom(c, dialect.name, request)), dialect, request);
  }

  app.post('/v1/chat/completions', (c) => serve(c, openaiChat));
  app.post('/v1/messages', (c) => serve(c, anthropic));

  // Counted here, so nothing leaves the machine and no quota is spent.
  app.post('/v1/messages/count_tokens', async (c) => {
    const body = await readConversation(c);
    const request = anthropic.decodeRequest(isObject(body) ? { max_tokens: 1, ...body } : body, headerReader(c));
    return c.json({ input_tokens: (await loadTokenizer()).request(pipeline.intern(request)) });
  });
}
