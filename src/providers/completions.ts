import { createParser } from 'eventsource-parser';
import { type Answer, createCollector } from '../core/answer.ts';
import { GatewayError } from '../core/errors.ts';
import type { FinishReason, StreamEvent, Usage } from '../core/events.ts';
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { ChatRequest } from '../core/request.ts';
import type { StreamDecoder, UpstreamDialect } from '../dialects/dialect.ts';
import { jsonBody } from './endpoint.ts';

interface Piece {
  readonly text: unknown;
  readonly reason?: unknown;
  readonly usage?: Usage;
}

/** How a vendor continues raw text. Errors are those of its chat API. */
interface TextWire {
  readonly path: string;
  readonly decodeError: UpstreamDialect['decodeError'];
  encode(request: ChatRequest, text: { prompt?: string; suffix?: string }): JsonObject;
  /** Cuts a stream into its JSON texts. */
  splitter(take: (json: string) => void): (text: string) => void;
  decode(body: JsonObject): Piece;
}

function usageOf(inputTokens: unknown, outputTokens: unknown): Usage | undefined {
  return typeof inputTokens === 'number' && typeof outputTokens === 'number'
    ? { inputTokens, outputTokens }
    : undefined;
}

function reader(wire: TextWire): { take(body: unknown): void; flush(): StreamEvent[]; end(): StreamEvent[] } {
  const events: StreamEvent[] = [{ type: 'start' }, { type: 'open', part: { type: 'text', text: '' } }];
  let reason: FinishReason | undefined;
  let usage: Usage | undefined;
  return {
    take(body) {
      if (!isObject(body)) throw new GatewayError('upstream', 'The upstream sent a completion that is not JSON.');
      if (body.error) throw wire.decodeError(502, JSON.stringify(body));
      const piece = wire.decode(body);
      if (piece.text && typeof piece.text === 'string') events.push({ type: 'delta', text: piece.text });
      if (piece.reason) reason = String(piece.reason).includes('length') ? 'length' : 'stop';
      usage = piece.usage ?? usage;
    },
    flush: () => events.splice(0),
    end() {
      if (!reason) throw new GatewayError('upstream', 'The upstream ended its answer before it was complete.');
      return [...events, { type: 'close' }, { type: 'finish', reason, usage }];
    },
  };
}

function decodeAnswer(wire: TextWire, body: unknown): Answer {
  const pieces = reader(wire);
  const collector = createCollector();
  pieces.take(body);
  collector.push(pieces.end());
  return collector.answer();
}

function streamDecoder(wire: TextWire): StreamDecoder {
  const pieces = reader(wire);
  const utf8 = new TextDecoder();
  const feed = wire.splitter((json) => pieces.take(tryParseJson(json)));
  return {
    push(bytes) {
      feed(utf8.decode(bytes, { stream: true }));
      return pieces.flush();
    },
    end: pieces.end,
  };
}

function textDialect(chat: UpstreamDialect, wire: TextWire): UpstreamDialect {
  return {
    ...chat,
    path: wire.path,
    exchange(request) {
      if ((request.choices ?? 1) > 1) {
        throw new GatewayError('unsupported', 'n: a completion has one choice. Send several calls.', { param: 'n' });
      }
      const [prompt, suffix] = (request.messages[0]?.parts ?? []).map((part) =>
        part.type === 'text' ? part.text : '',
      );
      return {
        body: jsonBody(wire.encode(request, { prompt: prompt ?? '', suffix })),
        headers: {},
        decodeAnswer: (body) => decodeAnswer(wire, body),
        streamDecoder: () => streamDecoder(wire),
      };
    },
  };
}

export function openaiCompletions(chat: UpstreamDialect, path: string, seedField = 'seed'): UpstreamDialect {
  return textDialect(chat, {
    path,
    decodeError: chat.decodeError,
    encode: ({ extra, model, maxTokens, temperature, topP, stop, seed, stream }, text) => ({
      ...extra,
      model,
      ...text,
      max_tokens: maxTokens,
      temperature,
      top_p: topP,
      stop,
      [seedField]: seed,
      stream,
    }),
    splitter: (take) => createParser({ onEvent: ({ data }) => data === '[DONE]' || take(data) }).feed,
    decode({ choices, usage }) {
      const [choice] = Array.isArray(choices) ? choices : [];
      return {
        // Mistral answers in the shape of a chat.
        text: choice?.text ?? choice?.delta?.content ?? choice?.message?.content,
        reason: choice?.finish_reason,
        usage: isObject(usage) ? usageOf(usage.prompt_tokens, usage.completion_tokens) : undefined,
      };
    },
  });
}

function lineSplitter(take: (line: string) => void): (text: string) => void {
  let rest = '';
  return (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) take(line);
  };
}

export function ollamaCompletions(chat: UpstreamDialect): UpstreamDialect {
  return textDialect(chat, {
    path: '/api/generate',
    decodeError: chat.decodeError,
    encode: ({ model, maxTokens, temperature, topP, stop, seed, stream = false }, { prompt, suffix }) => ({
      model,
      prompt,
      // Without a suffix, Ollama would wrap the prompt as a chat message.
      ...(suffix ? { suffix } : { raw: true }),
      stream,
      truncate: false,
      options: { num_predict: maxTokens, temperature, top_p: topP, stop, seed },
    }),
    splitter: lineSplitter,
    decode: (body) => ({
      text: body.response,
      reason: body.done && (body.done_reason ?? 'stop'),
      usage: usageOf(body.prompt_eval_count, body.eval_count),
    }),
  });
}
