import type { Provider } from '../core/provider.ts';
import type { ChatRequest, DialectName } from '../core/request.ts';
import { anthropic } from '../dialects/anthropic/index.ts';
import type { Quirks, UpstreamDialect } from '../dialects/dialect.ts';
import { OPENAI_REASONING_MODEL } from '../dialects/known-models.ts';
import { ollama, ollamaCompletions } from '../dialects/ollama/index.ts';
import { openaiCompletions } from '../dialects/openai-chat/completions.ts';
import { openaiChat } from '../dialects/openai-chat/index.ts';
import { openaiResponses } from '../dialects/openai-responses/index.ts';
import { embedInBatches, openaiEmbed } from './embeddings.ts';
import type { Endpoint } from './endpoint.ts';
import { converse } from './exchange.ts';
import { ollamaEmbed } from './ollama.ts';
import { COMPATIBLE, OPENAI_QUIRKS, type Preset } from './presets.ts';
import { replicateChat } from './replicate.ts';
import type { Voice } from './voice/contract.ts';
import { remoteVoice } from './voice/remote.ts';

const DIALECTS: Readonly<Record<DialectName, UpstreamDialect>> = {
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  anthropic,
  ollama,
};

const DEFAULT_BATCH = 2048;
const RESPONSES_ONLY_MODEL = /^(gpt-|o\d|codex-).*\b(codex|pro|deep-research)\b|^codex-/;

export function mainDialect({ dialects }: Preset): UpstreamDialect {
  return DIALECTS[dialects?.[0] ?? 'openai-chat'];
}

function dialectFor(preset: Preset, request: ChatRequest): UpstreamDialect {
  const wanted = RESPONSES_ONLY_MODEL.test(request.model) ? 'openai-responses' : request.dialect;
  const dialect = wanted && preset.dialects?.includes(wanted) ? DIALECTS[wanted] : mainDialect(preset);
  // Anthropic's SDK takes a base URL without the version, and OpenAI's one with it.
  return dialect === anthropic && preset.apiRoot ? { ...dialect, path: `/..${dialect.path}` } : dialect;
}

/** OpenAI's reasoning models refuse `max_tokens`, also behind a proxy. */
function quirksFor(preset: Preset, { model }: ChatRequest): Quirks {
  return preset === COMPATIBLE && OPENAI_REASONING_MODEL.test(model) ? OPENAI_QUIRKS : (preset.quirks ?? {});
}

/** What a preset's server can be asked for. */
export function wiresOf(preset: Preset, endpoint: Endpoint): Pick<Provider, 'chat' | 'complete' | 'embed'> & Voice {
  if (preset.list === 'replicate') return { chat: replicateChat(endpoint) };
  const { completionsPath = '/completions', embeddings = {}, quirks = {} } = preset;
  const main = mainDialect(preset);
  const isOllama = preset.list === 'ollama';
  const completions = isOllama ? ollamaCompletions : completionsPath && { ...openaiCompletions, path: completionsPath };
  return {
    chat: (request, context) =>
      converse(endpoint, dialectFor(preset, request), quirksFor(preset, request), request, context),
    ...(completions && { complete: (request, context) => converse(endpoint, completions, quirks, request, context) }),
    ...(main !== anthropic && !isOllama && remoteVoice(endpoint, preset.audioFields)),
    ...(embeddings && {
      embed: (request, { signal }) =>
        embedInBatches(request, embeddings.batch ?? DEFAULT_BATCH, (batch) =>
          isOllama ? ollamaEmbed(endpoint, batch, signal) : openaiEmbed(endpoint, embeddings, batch, signal),
        ),
    }),
  };
}
