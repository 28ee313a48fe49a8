import * as z from 'zod';

const modelOverride = z.strictObject({
  operations: z
    .array(z.enum(['chat', 'completion', 'embedding', 'speech', 'transcription']))
    .optional()
    .meta({ description: 'What the model can be asked for.' }),
  contextTokens: z.int().positive().optional().meta({ description: 'The context window.' }),
  maxOutputTokens: z.int().positive().optional().meta({ description: 'The longest answer.' }),
  tools: z.boolean().optional().meta({ description: 'It can call tools.' }),
  images: z.boolean().optional().meta({ description: 'It can read images.' }),
  reasoning: z.boolean().optional().meta({ description: 'It can reason before it answers.' }),
  temperature: z.boolean().optional().meta({ description: 'It takes a temperature.' }),
  price: z
    .strictObject({
      input: z.number().nonnegative().meta({ description: 'US dollars per million tokens of the prompt.' }),
      output: z.number().nonnegative().meta({ description: 'US dollars per million tokens of the answer.' }),
    })
    .optional()
    .meta({ description: 'Replaces the list price.' }),
});

/** One entry under `providers`, for an HTTP provider or a bridge. */
export const providerEntry = z.strictObject({
  kind: z.string().meta({ description: 'openai, responses, anthropic, ollama, a preset such as groq, or a bridge.' }),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .meta({ description: "As that vendor's SDK takes it. For a bridge, where the CLI sends its own traffic." }),
  apiKeyEnv: z
    .string()
    // A key pasted here would be exported.
    .regex(
      /^([A-Z_][A-Z\d_]*|[A-Za-z_]+)$/,
      "Expected a variable's name, such as WORK_KEY. The key itself goes in apiKey",
    )
    .optional()
    .meta({ description: 'The variable that holds the key.' }),
  apiKeyFile: z.string().optional().meta({ description: 'A file that holds the key.' }),
  apiKey: z
    .string()
    .regex(/^(?!\$\{?\w+\}?$)/, 'Variables are not expanded. Name it in apiKeyEnv')
    .optional()
    .meta({ description: 'The key itself. Never exported.', secret: true }),
  location: z.enum(['cloud', 'local']).optional().meta({ description: 'Personal data is redacted for `cloud`.' }),
  models: z.array(z.string()).optional().meta({ description: 'Left out: ask the provider.' }),
  overrides: z
    .record(z.string(), modelOverride)
    .optional()
    .meta({ description: "Limits, abilities and prices by model name, or `*` for all. They beat the provider's own." }),
  headers: z
    .record(z.string().regex(/^[\w-]+$/), z.string().regex(/^[\x20-\x7e]*$/))
    .optional()
    .meta({ description: 'More headers for each request. Never exported.', secret: true }),
  modelsDir: z.string().optional().meta({ description: 'The folder with the models of `whisper` or `piper`.' }),
  vendor: z.string().optional().meta({
    description: 'For kind `editor`: the vendor whose chat models in the editor it serves. Left out: `copilot`.',
  }),
  command: z.string().optional().meta({ description: 'The program of a bridge or a voice. Left out: found on PATH.' }),
});

export type ProviderEntry = z.output<typeof providerEntry>;
