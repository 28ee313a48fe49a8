import type { DialectName } from '../core/request.ts';
import type { Quirks } from '../dialects/dialect.ts';
import type { ListName } from './model-lists.ts';

export interface Preset {
  readonly display: string;
  /** As the vendor's SDK takes it. `{NAME}` stands for a variable. */
  readonly baseUrl?: string;
  /** What follows the server's address, whether or not the user typed a `/v1` there. */
  readonly apiRoot?: '' | '/v1';
  /** The variable by which the vendor's SDK is pointed at another server, whose key the usual variable then holds. */
  readonly baseUrlVariable?: string;
  /** It runs on the user's machine, at the address in this variable or else at `baseUrl`. */
  readonly localUrlVariable?: string;
  /** The kind also stands for other servers that speak its dialect, which get the vendor's key only if asked to. */
  readonly generic?: boolean;
  readonly keyVariables?: readonly string[];
  /** Left out: a bearer token. */
  readonly keyHeader?: string;
  /** A client that speaks one of these is served in it; any other in the first. Left out: chat completions. */
  readonly dialects?: readonly [DialectName, ...DialectName[]];
  readonly quirks?: Quirks;
  readonly list?: ListName;
  /** It serves more names than it lists. */
  readonly acceptsAnyModel?: boolean;
  /** Its id in genai-prices. */
  readonly prices?: string;
  /** Its usage says what the call was charged. */
  readonly reportsCost?: boolean;
  /** Where it continues raw text, if not at `/completions`; false if nowhere. */
  readonly completionsPath?: string | false;
  readonly embeddings?: false | EmbeddingQuirks;
  /** Fields of the audio routes that it names differently. */
  readonly audioFields?: Readonly<Record<string, string>>;
}

export interface EmbeddingQuirks {
  /** The most inputs in one request. */
  readonly batch?: number;
  /** It can send vectors as base64, which is a quarter of the bytes and needs no parsing. */
  readonly base64?: boolean;
  readonly dimensionsField?: string;
}

/** What OpenAI's clients send as a matter of course, and strict vendors reject. */
const OPENAI_ONLY = ['store', 'metadata', 'prompt_cache_retention', 'safety_identifier', 'verbosity'];
const WITHOUT_CACHE_KEY = [...OPENAI_ONLY, 'prompt_cache_key'];
const PENALTIES = ['frequency_penalty', 'presence_penalty'];
const LOGITS = ['logit_bias', 'logprobs', 'top_logprobs'];

export const OPENAI_QUIRKS: Quirks = { maxTokensField: 'max_completion_tokens', developerRole: true };

/** Kind `openai` at any address but OpenAI's own. */
export const COMPATIBLE: Preset = {
  display: 'OpenAI-compatible',
  quirks: { maxTokensField: 'max_tokens' },
  prices: 'openai',
};

export const PRESETS: Readonly<Record<string, Preset>> = {
  openai: {
    display: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    baseUrlVariable: 'OPENAI_BASE_URL',
    generic: true,
    keyVariables: ['OPENAI_API_KEY'],
    dialects: ['openai-chat', 'openai-responses'],
    quirks: OPENAI_QUIRKS,
    prices: 'openai',
    embeddings: { base64: true },
  },
  anthropic: {
    display: 'Anthropic',
    baseUrl: 'https://api.anthropic.com',
    apiRoot: '',
    baseUrlVariable: 'ANTHROPIC_BASE_URL',
    generic: true,
    keyVariables: ['ANTHROPIC_API_KEY'],
    keyHeader: 'x-api-key',
    dialects: ['anthropic'],
    list: 'anthropic',
    prices: 'anthropic',
    completionsPath: false,
    embeddings: false,
  },
  // `gemini` is the bridge to Google's CLI.
  google: {
    display: 'Google Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    quirks: {
      maxTokensField: 'max_tokens',
      omit: [...WITHOUT_CACHE_KEY, ...PENALTIES, 'seed', 'logit_bias'],
      toolSchemas: 'gemini',
      thoughtSignatures: true,
    },
    prices: 'google',
    completionsPath: false,
    embeddings: { batch: 100 },
  },
  groq: {
    display: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    baseUrlVariable: 'GROQ_BASE_URL',
    keyVariables: ['GROQ_API_KEY'],
    quirks: {
      maxTokensField: 'max_completion_tokens',
      omit: [...WITHOUT_CACHE_KEY, ...LOGITS],
      strictMessages: true,
    },
    prices: 'groq',
    completionsPath: false,
  },
  cerebras: {
    display: 'Cerebras',
    baseUrl: 'https://api.cerebras.ai/v1',
    baseUrlVariable: 'CEREBRAS_BASE_URL',
    keyVariables: ['CEREBRAS_API_KEY'],
    quirks: {
      maxTokensField: 'max_completion_tokens',
      omit: OPENAI_ONLY,
      reasoningField: 'reasoning',
      developerRole: false,
      strictMessages: true,
    },
    prices: 'cerebras',
    embeddings: false,
  },
  mistral: {
    display: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    keyVariables: ['MISTRAL_API_KEY'],
    quirks: {
      maxTokensField: 'max_tokens',
      omit: [...OPENAI_ONLY, ...LOGITS, 'stream_options', 'user'],
      rename: { seed: 'random_seed' },
      toolIds: 'nine-alphanumerics',
      developerRole: false,
      strictMessages: true,
      turnAfterResults: true,
    },
    prices: 'mistral',
    completionsPath: '/fim/completions',
    embeddings: { batch: 128, dimensionsField: 'output_dimension' },
    audioFields: { voice: 'voice_id', 'timestamp_granularities[]': 'timestamp_granularities' },
  },
  nvidia: {
    display: 'NVIDIA',
    baseUrl: 'https://integrate.api.nvidia.com/v1',
    keyVariables: ['NVIDIA_API_KEY'],
    quirks: { maxTokensField: 'max_tokens', omit: WITHOUT_CACHE_KEY, developerRole: false },
    embeddings: { batch: 50 },
  },
  cloudflare: {
    display: 'Cloudflare Workers AI',
    baseUrl: 'https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1',
    keyVariables: ['CLOUDFLARE_API_TOKEN', 'CLOUDFLARE_API_KEY'],
    quirks: { maxTokensField: 'max_tokens' },
    list: 'cloudflare',
    prices: 'cloudflare',
    completionsPath: false,
    embeddings: { batch: 100 },
  },
  together: {
    display: 'Together AI',
    baseUrl: 'https://api.together.ai/v1',
    baseUrlVariable: 'TOGETHER_BASE_URL',
    keyVariables: ['TOGETHER_API_KEY'],
    quirks: { maxTokensField: 'max_tokens', omit: WITHOUT_CACHE_KEY, developerRole: false },
    prices: 'together',
  },
  fireworks: {
    display: 'Fireworks AI',
    baseUrl: 'https://api.fireworks.ai/inference/v1',
    keyVariables: ['FIREWORKS_API_KEY'],
    quirks: {
      maxTokensField: 'max_tokens',
      omit: WITHOUT_CACHE_KEY,
      reasoningField: 'reasoning_content',
      developerRole: false,
    },
    acceptsAnyModel: true,
    prices: 'fireworks',
  },
  deepseek: {
    display: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com',
    apiRoot: '',
    keyVariables: ['DEEPSEEK_API_KEY'],
    quirks: { maxTokensField: 'max_tokens', reasoningField: 'reasoning_content', developerRole: false },
    prices: 'deepseek',
    completionsPath: '/beta/completions',
    embeddings: false,
  },
  replicate: {
    display: 'Replicate',
    baseUrl: 'https://api.replicate.com/v1',
    keyVariables: ['REPLICATE_API_TOKEN'],
    list: 'replicate',
    acceptsAnyModel: true,
  },
  perplexity: {
    display: 'Perplexity',
    baseUrl: 'https://api.perplexity.ai/v1',
    apiRoot: '/v1',
    baseUrlVariable: 'PERPLEXITY_BASE_URL',
    keyVariables: ['PERPLEXITY_API_KEY'],
    dialects: ['openai-responses'],
    reportsCost: true,
    completionsPath: false,
    embeddings: false,
  },
  xai: {
    display: 'xAI',
    baseUrl: 'https://api.x.ai/v1',
    keyVariables: ['XAI_API_KEY'],
    quirks: { maxTokensField: 'max_completion_tokens', omit: [...PENALTIES, 'stop'] },
    prices: 'x-ai',
  },
  openrouter: {
    display: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    quirks: { maxTokensField: 'max_tokens', cacheMarkers: true, reasoningField: 'reasoning' },
    list: 'openrouter',
    acceptsAnyModel: true,
    prices: 'openrouter',
    reportsCost: true,
  },
  ollama: {
    display: 'Ollama',
    baseUrl: 'http://127.0.0.1:11434',
    apiRoot: '',
    localUrlVariable: 'OLLAMA_URL',
    dialects: ['ollama'],
    list: 'ollama',
  },
  lmstudio: {
    display: 'LM Studio',
    baseUrl: 'http://127.0.0.1:1234/v1',
    apiRoot: '/v1',
    localUrlVariable: 'LMSTUDIO_URL',
    keyVariables: ['LMSTUDIO_API_KEY', 'LM_API_TOKEN'],
    quirks: { maxTokensField: 'max_tokens' },
    list: 'lmstudio',
  },
  responses: { display: 'Responses API', dialects: ['openai-responses'], prices: 'openai' },
  gateway: {
    display: 'Team gateway',
    apiRoot: '/v1',
    dialects: ['openai-chat', 'openai-responses', 'anthropic'],
    quirks: { ...OPENAI_QUIRKS, cacheMarkers: true, reasoningField: 'reasoning_content' },
    acceptsAnyModel: true,
    embeddings: { base64: true },
  },
};
