import * as z from 'zod';
import { createCollector } from '../../core/answer.ts';
import { defaultModelOf, OWNER, seesWholeGateway } from '../../core/caller.ts';
import { openaiChat } from '../../dialects/openai-chat/index.ts';
import { embed } from '../../pipeline/embed.ts';
import { recordOf } from '../../pipeline/pipeline.ts';
import { race, raceOptions } from '../../pipeline/race.ts';
import { replay, replayInput } from '../../pipeline/replay.ts';
import { simpleCall, simpleInput, simpleOutput, simpleResult } from '../../pipeline/simple.ts';
import { vectorNumbers } from '../../providers/embeddings.ts';
import { discoveryView } from '../doctor.ts';
import { modelsView } from '../models-view.ts';
import type { Services } from '../services.ts';
import { type Tool, type ToolContext, tool } from './tool.ts';

const PROGRESS_EVERY_MS = 250;

/** Counts what has been written, for a progress report now and then. */
function writtenCounter({ progress }: ToolContext): (text: string) => Promise<void> {
  let [written, reportedAt] = [0, 0];
  return async (text) => {
    written += text.length;
    if (!text || Date.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = Date.now();
    await progress(written, `${written} characters written`);
  };
}

const entry = z.looseObject({
  model: z.string(),
  callId: z.string(),
  text: z.string(),
  durationMs: z.number(),
  cost: z.number().nullable(),
});

/** Names have underscores, since several clients refuse dots. */
export function gatewayTools(services: Services): Tool[] {
  const { pipeline, storage, routing } = services;
  return [
    tool({
      name: 'gateway_complete',
      title: 'Ask a model',
      description:
        "Sends a prompt to one of the user's models and returns its answer. Personal data is redacted on the way to a cloud model.",
      effect: 'model',
      input: simpleInput,
      output: simpleOutput,
      text: ({ output }) => String(output),
      async run(input, context) {
        const call = simpleCall(input);
        const run = pipeline.run({
          ...call,
          request: { ...call.request, stream: true },
          caller: context.caller,
          signal: context.signal,
          entry: 'mcp',
        });
        const [collector, count] = [createCollector(), writtenCounter(context)];
        for await (const batch of run.events) {
          collector.push(batch);
          await count(batch.map((event) => (event.type === 'delta' ? event.text : '')).join(''));
        }
        return simpleResult(collector.answer(), recordOf(run));
      },
    }),
    tool({
      name: 'gateway_embed',
      title: 'Embed texts',
      description:
        'Turns texts into vectors with an embedding model. Personal data is redacted on the way to a cloud model.',
      effect: 'model',
      input: z.strictObject({
        input: z
          .union([z.string().min(1), z.array(z.string().min(1)).min(1).max(2048)])
          .describe('One text or several.'),
        model: z.string().min(1).default('default').describe('An embedding model, as provider/model.'),
        dimensions: z.int().positive().optional(),
      }),
      output: z.object({ model: z.string(), embeddings: z.array(z.array(z.number())) }),
      async run({ input, ...wanted }, { caller, signal }) {
        const { model, vectors } = await embed(
          pipeline,
          { caller, signal, entry: 'mcp' },
          { ...wanted, inputs: [input].flat() },
        );
        return { model, embeddings: vectors.map(vectorNumbers) };
      },
    }),
    tool({
      name: 'gateway_discover',
      title: 'List providers and models',
      description:
        'Lists the models that the gateway can call, with their limits and abilities, and what else could be connected on this machine.',
      effect: 'read',
      input: z.strictObject({}),
      output: z.object({
        providers: z.array(z.looseObject({ name: z.string(), models: z.array(z.looseObject({ id: z.string() })) })),
        defaultModel: z.string(),
        unconnected: z.array(z.string()),
        advice: z.string().optional(),
      }),
      async run(_, { caller }) {
        const scans = caller.user === OWNER && services.config.current().discovery;
        const { findings } = scans ? await discoveryView(services) : { findings: [] };
        const { providers, advice, ...defaults } = await modelsView(caller, services);
        const unconnected = findings.filter(({ found, connected }) => found && !connected).map(({ name }) => name);
        return { providers, defaultModel: defaultModelOf(defaults, caller.name), unconnected, advice };
      },
    }),
    tool({
      name: 'gateway_wallet',
      title: 'Show the quota left',
      description: "Shows what is left of each subscription's quota, when it resets, and each money budget.",
      effect: 'read',
      allows: seesWholeGateway,
      input: z.strictObject({}),
      output: z.object({
        pools: z.array(z.looseObject({ name: z.string() })),
        budgets: z.array(z.looseObject({ name: z.string() })),
      }),
      run: () => routing.wallet.view(),
    }),
    tool({
      name: 'gateway_race',
      title: 'Race models',
      description:
        'Sends one conversation to several models at once, for the first good answer or to compare them all.',
      effect: 'model',
      input: raceOptions.extend({
        messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })).min(1),
      }),
      output: z.looseObject({ id: z.string(), winner: z.string().optional(), results: z.array(entry) }),
      run: ({ messages, ...options }, { caller, signal }) =>
        race(
          services,
          openaiChat.decodeRequest({ model: 'race', messages }, () => undefined),
          { ...options, caller, signal },
        ),
    }),
    tool({
      name: 'gateway_replay',
      title: 'Replay a call',
      description:
        'Repeats an earlier call, with another model, prompt or temperature if given, and returns both answers and their difference. No tool is run.',
      effect: 'model',
      input: replayInput,
      output: z.object({
        callId: z.string(),
        original: entry,
        replay: entry,
        diff: z.array(z.object({ type: z.string(), text: z.string() })),
      }),
      run: (input, context) =>
        replay(input, { ...context, pipeline, calls: storage.calls, onText: writtenCounter(context) }),
    }),
  ];
}
