import * as z from 'zod';
import { defaultModelOf } from '../../core/caller.ts';
import { GatewayError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { didYouMean } from '../../core/near.ts';
import { canChat } from '../../core/provider.ts';
import { anthropic } from '../../dialects/anthropic/index.ts';
import { isTextFile } from '../../dialects/content.ts';
import type { ProviderView } from '../api.ts';
import { readInput } from '../body.ts';
import { modelsView } from '../models-view.ts';
import { callFrom, headerReader, serveWhole } from '../serve-call.ts';
import type { App, Ctx, Services } from '../services.ts';

/** A page's unset choice is as often null as left out. */
const optionalText = z.string().nullish();

const chatInput = z.strictObject({
  messages: z.array(z.looseObject({})),
  system: optionalText,
  tools: z.array(z.object({ name: z.string(), description: optionalText, inputSchema: z.looseObject({}) })).nullish(),
  provider: optionalText,
  model: optionalText,
});

/** An API for web pages, which keeps keys on the server and speaks Anthropic's blocks whatever the provider. */
export function webApiRoutes(app: App, services: Services): void {
  const { config, pipeline } = services;

  async function providerNamed(c: Ctx, wanted: string): Promise<ProviderView> {
    const { providers } = await modelsView(c.get('caller'), services);
    const provider = providers.find(({ name }) => name === wanted);
    if (provider) return provider;
    const names = providers.map(({ name }) => name);
    throw new GatewayError('not_found', `provider: "${wanted}" is not configured.${didYouMean(wanted, names)}`, {
      param: 'provider',
    });
  }

  /** The settings' choice, or else the status bar's. */
  async function defaults(c: Ctx): Promise<{ providers: readonly ProviderView[]; provider?: string; model: string }> {
    const { providers, ...picked } = await modelsView(c.get('caller'), services);
    const { provider, model } = config.current().webApi;
    const wanted = model ?? (provider ? undefined : defaultModelOf(picked, c.get('caller').name));
    const offered = providers.flatMap(({ name, models }) =>
      name === (provider ?? name) ? models.filter(canChat) : [],
    );
    const found = offered.find(({ id, name }) => !wanted || id === wanted || name === wanted);
    return { providers, provider: provider ?? found?.provider, model: found?.name ?? wanted ?? 'default' };
  }

  async function modelId(c: Ctx, wanted: Pick<z.output<typeof chatInput>, 'provider' | 'model'>): Promise<string> {
    const usual = await defaults(c);
    const provider = wanted.provider || usual.provider;
    if (!provider || (wanted.model && !wanted.provider && !config.current().webApi.provider))
      return wanted.model || usual.model;
    const { models } = await providerNamed(c, provider);
    const name = wanted.model || (provider === usual.provider ? usual.model : models.find(canChat)?.name);
    return models.find((model) => model.name === name || model.id === name)?.id ?? `${provider}/${name ?? ''}`;
  }

  app.use('/api/llm/*', (_, next) => {
    if (!config.current().webApi.enabled)
      throw new GatewayError('not_found', 'This API is off: see webApi.enabled and LLM_API_ENABLED.');
    return next();
  });

  app.get('/api/llm/providers', async (c) => {
    const { providers, provider, model } = await defaults(c);
    const configured = providers.filter(({ name }) => name !== 'echo');
    return c.json({
      providers: configured.map(({ name, display }) => ({ name, display, isDefault: name === provider })),
      defaultModel: model,
    });
  });

  app.get('/api/llm/models', async (c) => {
    const usual = await defaults(c);
    const name = c.req.query('provider') || usual.provider;
    if (!name)
      return c.json({
        models: usual.providers.flatMap(({ models }) => models.filter(canChat)).map(({ id }) => ({ name: id })),
      });
    const { models, problem } = await providerNamed(c, name);
    if (problem && !models.length) throw new GatewayError('upstream', problem);
    return c.json({ models: models.filter(canChat).map(({ name }) => ({ name })) });
  });

  app.post('/api/llm/chat', async (c) => {
    const { messages, system, tools, ...wanted } = await readInput(c, chatInput);
    const { maxTokens, temperature } = config.current().webApi;
    const body = {
      model: await modelId(c, wanted),
      max_tokens: maxTokens,
      system,
      messages: messages.map(withAnthropicResults),
      tools: tools?.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema })),
    };
    const request = anthropic.decodeRequest(body, headerReader(c));
    const run = pipeline.run({ ...callFrom(c, 'web', request), usualTemperature: temperature });
    return serveWhole(c, run, (answer) => {
      const parts = answer.parts.filter(({ type }) => type === 'text' || type === 'tool_call');
      const { content, stop_reason } = anthropic.encodeAnswer(
        { ...answer, parts },
        { request, callId: run.progress.id, model: request.model, inputTokens: 0 },
      );
      return { content, stop_reason };
    });
  });
}

/** A page may pass on an MCP result's content as it came. */
function withAnthropicResults(message: JsonObject): JsonObject {
  if (!Array.isArray(message.content)) return message;
  const convert = (block: unknown): unknown =>
    isObject(block) && block.type === 'tool_result' && Array.isArray(block.content)
      ? { ...block, content: block.content.map(fromMcp) }
      : block;
  return { ...message, content: message.content.map(convert) };
}

function fromMcp(item: unknown): unknown {
  if (!isObject(item) || 'source' in item) return item;
  const { text, data, blob, mimeType } = isObject(item.resource) ? item.resource : item;
  if (item.type === 'text' || typeof text === 'string') return { type: 'text', text };
  if (typeof blob === 'string' && isTextFile(String(mimeType))) {
    return { type: 'text', text: Buffer.from(blob, 'base64').toString() };
  }
  const source = { type: 'base64', media_type: mimeType, data: data ?? blob };
  if (source.data && String(mimeType).startsWith('image/')) return { type: 'image', source };
  if (source.data && mimeType === 'application/pdf') return { type: 'document', source };
  if (source.data)
    throw new GatewayError(
      'unsupported',
      `messages: a tool result holds ${String(mimeType)}, which models cannot read.`,
      { param: 'messages' },
    );
  return { type: 'text', text: JSON.stringify(item) };
}
