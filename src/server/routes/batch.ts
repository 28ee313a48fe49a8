import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import * as z from 'zod';
import { collect } from '../../core/answer.ts';
import { toGatewayError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { openaiChat } from '../../dialects/openai-chat/index.ts';
import type { Run } from '../../pipeline/call.ts';
import { recordOf } from '../../pipeline/pipeline.ts';
import { readInput } from '../body.ts';
import { hangUpSignal, sendLines } from '../respond.ts';
import { callFrom, headerReader } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

const MAX_CONCURRENCY = 32;

const batchInput = z.strictObject({
  /** Each is the body of a chat completion, with an optional `id` that comes back on its line. */
  calls: z
    .array(z.looseObject({ id: z.union([z.string(), z.number()]).optional() }))
    .min(1)
    .max(10_000),
  concurrency: z.int().min(1).max(MAX_CONCURRENCY).default(4),
});

export function batchRoutes(app: App, { pipeline }: Services): void {
  app.post('/v1/batch', async (c) => {
    const { calls, concurrency } = await readInput(c, batchInput);
    const signal = hangUpSignal(c);
    setMaxListeners(MAX_CONCURRENCY, signal);

    async function outcomeOf(body: JsonObject): Promise<JsonObject> {
      let run: Run | undefined;
      try {
        const request = openaiChat.decodeRequest({ model: 'default', ...body, stream: false }, headerReader(c));
        run = pipeline.run({ ...callFrom(c, 'batch', request), signal });
        const answer = await collect(run.events);
        const { id: callId, model, inputTokens } = recordOf(run);
        return {
          status: 200,
          callId,
          result: openaiChat.encodeAnswer(answer, { request, callId, model, inputTokens }),
        };
      } catch (thrown) {
        const error = toGatewayError(thrown);
        return { status: error.status, callId: run?.progress.record?.id, ...openaiChat.encodeError(error) };
      }
    }

    return sendLines(c, async (send) => {
      const inTurn = pLimit(concurrency);
      const serve = async ({ id, ...body }: (typeof calls)[number], index: number): Promise<void> => {
        if (!signal.aborted) await send({ index, id, ...(await outcomeOf(body)) });
      };
      await Promise.allSettled(calls.map((call, index) => inTurn(serve, call, index)));
    });
  });
}
