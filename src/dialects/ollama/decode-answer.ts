import type { Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { AnswerReader } from '../codec.ts';
import { newCallId } from '../content.ts';
import { each, inside, insideOptional, optional, required, tokenCount } from '../fields.ts';
import { proseWriter, type Sequencer, writePart } from '../sequencer.ts';

const TEXT = { type: 'text' } as const;
const REASONING = { type: 'reasoning' } as const;

function usageOf(wire: JsonObject): Usage | undefined {
  const [inputTokens, outputTokens = 0] = [tokenCount(wire, 'prompt_eval_count'), tokenCount(wire, 'eval_count')];
  return inputTokens === undefined ? undefined : { inputTokens, outputTokens };
}

/** Reads `/api/chat` and `/api/generate`. A whole answer has the shape of a stream's last line. */
export function answerReader(out: Sequencer): AnswerReader {
  const prose = proseWriter(out);

  function readCall(call: JsonObject): void {
    const body = inside(call, 'function', (body) => ({
      name: required(body, 'name', 'name'),
      arguments: JSON.stringify(optional(body, 'arguments', 'object') ?? {}),
    }));
    prose.end();
    writePart(out, { type: 'tool_call', id: optional(call, 'id', 'string') || newCallId(), ...body });
  }

  function readMessage(message: JsonObject): void {
    prose.write(REASONING, optional(message, 'thinking', 'string'));
    prose.write(TEXT, optional(message, 'content', 'string'));
    each(message, 'tool_calls', readCall);
  }

  function event(wire: JsonObject): void {
    if (!out.started) out.start({ type: 'start', dialect: 'ollama', model: optional(wire, 'model', 'string') });
    insideOptional(wire, 'message', readMessage);
    prose.write(TEXT, optional(wire, 'response', 'string'));
    if (!wire.done) return;
    out.finish({ type: 'finish', reason: wire.done_reason === 'length' ? 'length' : 'stop', usage: usageOf(wire) });
  }

  return { event, whole: event };
}
