import * as z from 'zod';
import type { ModelInfo, Operation, Price } from '../core/provider.ts';

/** A vendor that gives one field another shape must not lose its whole list. */
export function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

const count = lenient(z.int().positive());
const flag = lenient(z.boolean());
const words = lenient(z.array(z.string()));
const amount = lenient(z.union([z.number(), z.string().min(1).transform(Number)]).pipe(z.number().nonnegative()));
const ability = lenient(z.union([z.boolean(), z.object({ supported: z.boolean() }).transform((it) => it.supported)]));

/** An entry of `GET /models`, with the fields that vendors add to OpenAI's. */
export const modelEntry = z.object({
  id: z.string().min(1),
  display_name: lenient(z.string()),
  type: lenient(z.string()),
  active: flag,
  aliases: words,
  context_window: count,
  context_length: count,
  max_context_length: count,
  max_input_tokens: count,
  max_model_len: count,
  max_completion_tokens: count,
  max_output_tokens: count,
  max_tokens: count,
  top_provider: lenient(z.object({ max_completion_tokens: count })),
  supports_tools: flag,
  supports_image_input: flag,
  supported_parameters: words,
  architecture: lenient(z.object({ input_modalities: words })),
  capabilities: lenient(
    z.object({
      completion_chat: flag,
      completion_fim: flag,
      audio_speech: flag,
      audio_transcription: flag,
      function_calling: flag,
      vision: flag,
      reasoning: flag,
      image_input: ability,
      thinking: ability,
    }),
  ),
  pricing: lenient(z.object({ prompt: amount, completion: amount, input: amount, output: amount })),
});

type ModelEntry = z.output<typeof modelEntry>;

const OPERATIONS_BY_WORD: readonly (readonly [RegExp, readonly Operation[]])[] = [
  [/rerank|moderation|realtime|dall-e|gpt-image|\b(imagen|veo|sora|ocr)\b|^(image|video)$/i, []],
  [/embed|minilm|\b(bge|e5|gte)-/i, ['embedding']],
  [/whisper|transcribe|speech recognition/i, ['transcription']],
  [/\btts\b|text-to-speech|orpheus|kokoro/i, ['speech']],
  [/^(davinci|babbage)-002|^gpt-3\.5-turbo-instruct/, ['completion']],
];

/** What a model's name, or the vendor's word for its type, says that it does. Undefined for a chat model. */
export function operationsOf(...words: readonly (string | undefined)[]): readonly Operation[] | undefined {
  return OPERATIONS_BY_WORD.find(([pattern]) => words.some((word) => word && pattern.test(word)))?.[1];
}

/** Mistral says it outright, of all but its embedding models. */
function statedOperations({ capabilities: can }: ModelEntry): readonly Operation[] | undefined {
  const stated: Operation[] = [];
  if (can?.completion_chat) stated.push('chat');
  if (can?.completion_fim) stated.push('completion');
  if (can?.audio_speech) stated.push('speech');
  if (can?.audio_transcription) stated.push('transcription');
  return stated.length ? stated : undefined;
}

function priceOf({ pricing }: ModelEntry): Price | undefined {
  const perMillion = (perToken: number): number => Number((perToken * 1e6).toPrecision(12));
  if (pricing?.prompt !== undefined && pricing.completion !== undefined) {
    return { input: perMillion(pricing.prompt), output: perMillion(pricing.completion) };
  }
  // Together lists a zero for the models that it charges for by the hour.
  return pricing?.input ? { input: pricing.input, output: pricing.output ?? 0 } : undefined;
}

export function describeEntry(entry: ModelEntry): ModelInfo {
  const { capabilities: can, supported_parameters: parameters } = entry;
  return {
    // Google lists `models/gemini-...`, and takes the name either way.
    name: entry.id.replace(/^models\/(?=gem|text-embedding)/, ''),
    display: entry.display_name,
    aliases: entry.aliases,
    operations: entry.active === false ? [] : (statedOperations(entry) ?? operationsOf(entry.type, entry.id)),
    contextTokens:
      entry.context_window ??
      entry.context_length ??
      entry.max_context_length ??
      entry.max_input_tokens ??
      entry.max_model_len,
    maxOutputTokens:
      entry.max_completion_tokens ??
      entry.max_output_tokens ??
      entry.max_tokens ??
      entry.top_provider?.max_completion_tokens,
    tools: entry.supports_tools ?? can?.function_calling ?? parameters?.includes('tools'),
    images:
      entry.supports_image_input ??
      can?.vision ??
      can?.image_input ??
      entry.architecture?.input_modalities?.includes('image'),
    reasoning: can?.reasoning ?? can?.thinking ?? parameters?.includes('reasoning'),
    temperature: parameters?.includes('temperature'),
    price: priceOf(entry),
  };
}
