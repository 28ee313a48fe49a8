import * as z from 'zod';
import { bridgeSettings } from '../bridges/settings.ts';
import { guardSettings } from '../guards/settings.ts';
import { memorySettings } from '../memory/settings.ts';
import { pluginSettings } from '../plugins/settings.ts';
import { providerEntry } from '../providers/settings.ts';
import { routingShape } from '../routing/settings.ts';
import { savingsShape } from '../savings/settings.ts';
import { storeSettings } from '../store/settings.ts';

const hostName = z
  .string()
  .regex(
    /^([\w.-]+|\[[\da-fA-F:.]+\])$/,
    'Expected a host name alone, such as llm.example.com, with no scheme, port or wildcard',
  );

const serverSettings = z
  .strictObject({
    port: z
      .int()
      .min(0)
      .max(65535)
      .default(4788)
      .meta({ description: 'Takes effect at the next start.', env: 'LLM_GATEWAY_PORT' }),
    allowedHosts: z.array(hostName).default([]).meta({
      description: 'Host names that clients may use besides loopback. `--host` needs at least one.',
      env: 'LLM_GATEWAY_ALLOWED_HOSTS',
    }),
    allowedOrigins: z
      .array(z.url({ protocol: /^https?$/ }))
      .default([])
      .meta({
        description: 'Web origins whose pages may call the gateway, such as `https://app.example.com`.',
        env: 'LLM_GATEWAY_ALLOWED_ORIGINS',
      }),
  })
  .prefault({});

const webApiSettings = z
  .strictObject({
    enabled: z.boolean().default(true).meta({ description: 'Serve `/api/llm/*`.', env: 'LLM_API_ENABLED' }),
    provider: z.string().optional().meta({ description: 'For calls that name none.', env: 'LLM_API_PROVIDER' }),
    model: z.string().optional().meta({ description: 'For calls that name none.', env: 'LLM_API_MODEL' }),
    maxTokens: z.int().positive().default(4096).meta({ description: 'The longest answer.', env: 'LLM_API_MAX_TOKENS' }),
    temperature: z
      .number()
      .min(0)
      .max(2)
      .default(0.7)
      .meta({ description: 'Where the model takes one.', env: 'LLM_API_TEMPERATURE' }),
  })
  .prefault({});

const providerName = z
  .string()
  .regex(/^[\w.-]+$/, 'A provider name has only letters, digits, dots, dashes and underscores');

export const settingsSchema = z
  .strictObject({
    discovery: z
      .boolean()
      .default(true)
      .meta({ description: 'Look for CLIs, local servers and key variables.', env: 'LLM_GATEWAY_DISCOVERY' }),
    providers: z.record(providerName, providerEntry).default({}),
    codexBridgeUrl: z
      .url({ protocol: /^https?$/ })
      .optional()
      .meta({
        description: 'An OpenAI-compatible server on your ChatGPT plan, for bare `gpt-*` and `codex-*` names.',
        env: 'CODEX_BRIDGE_URL',
      }),
    ...routingShape,
    ...savingsShape,
    bridges: bridgeSettings,
    guards: guardSettings,
    memory: memorySettings,
    plugins: pluginSettings,
    storage: storeSettings,
    server: serverSettings,
    webApi: webApiSettings,
  })
  .meta({ title: 'Adaptive LLM Gateway workspace' });

export type Settings = z.output<typeof settingsSchema>;
