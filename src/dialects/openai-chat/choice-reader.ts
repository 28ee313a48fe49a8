import type { FinishReason } from '../../core/events.ts';
import { isObject, type JsonObject, tryParseJson } from '../../core/json.ts';
import type { Seal } from '../../core/request.ts';
import { newCallId } from '../content.ts';
import { known, objectAt, unknownFields, unlessEmpty, withExtra } from '../extras.ts';
import { each, insideOptional, optional } from '../fields.ts';
import { freeformArguments } from '../freeform.ts';
import { type OpenPart, proseWriter, type Sequencer } from '../sequencer.ts';
import { malformed, upstreamError } from '../upstream-errors.ts';
import { CALL, thoughtSignature } from './decode-request.ts';
import { decodeReason } from './usage.ts';

const TEXT = { type: 'text' } as const;
const REFUSAL = { type: 'text', extra: { field: 'refusal' } } as const;
const REASONING = { type: 'reasoning' } as const;
const OTHER_REASONING = { type: 'reasoning', extra: { field: 'reasoning' } } as const;
const THINKING_BLOCK = { type: 'reasoning', extra: { field: 'content' } } as const;

/** Finish reasons by which OpenRouter, DeepSeek, Gemini, vLLM and others report a failure. */
const FAILED = /error|insufficient|malformed|abort/i;

const DELTA = known('role content refusal reasoning_content reasoning tool_calls');
const CHOICE = known('index finish_reason text', { delta: DELTA, message: DELTA });
/** Strings that arrive in pieces, in audio and in the calls of the older `functions` API. */
const PIECEWISE = new Set(['arguments', 'transcript', 'data']);

/** Gathers the unknown fields of a choice, such as log probabilities, which a stream spreads over its chunks. */
function gather(into: Record<string, unknown>, more: JsonObject): void {
  for (const [key, value] of Object.entries(more)) {
    if (value === null) continue;
    const held = Object.hasOwn(into, key) ? into[key] : undefined;
    if (Array.isArray(held) && Array.isArray(value)) for (const item of value) held.push(item);
    else if (isObject(held) && isObject(value)) gather(held, value);
    else into[key] = typeof held === 'string' && typeof value === 'string' && PIECEWISE.has(key) ? held + value : value;
  }
}

interface Call {
  id?: string;
  /** Arguments that came before the name, and all of a custom tool's input. */
  held: string;
  custom?: boolean;
  open?: OpenPart;
  seal?: Seal;
}

function isWhole({ open }: Call): boolean {
  return open?.text.trimEnd().endsWith('}') === true && isObject(tryParseJson(open.text));
}

function callReader(out: Sequencer): { read(fragment: JsonObject): void; end(): boolean } {
  const calls: Call[] = [];
  const byIndex = new Map<number | undefined, Call>();

  function close(call: Call): void {
    if (!call.open) throw malformed('a tool call has no name.');
    if (call.custom) call.open.append(freeformArguments(call.held));
    call.open.close({ seal: call.seal });
  }

  function callFor(index: number | undefined, id: string | undefined, body: JsonObject): Call {
    const current = byIndex.get(index);
    // Some servers give every call the same index or none, and some give no id either.
    const sameId = id ? id === current?.id : index !== undefined;
    const another = current?.open && body.name && (!sameId || (!id && body.arguments && isWhole(current)));
    if (current && !another) return current;
    // Fragments of parallel calls may alternate, so the call before ends here only if its arguments are whole.
    const previous = calls.at(-1);
    if (previous && isWhole(previous)) close(previous);
    const call: Call = { id, held: '' };
    calls.push(call);
    byIndex.set(index, call);
    return call;
  }

  return {
    read(fragment) {
      const body = objectAt(fragment, 'function') ?? objectAt(fragment, 'custom') ?? {};
      const name = optional(body, 'name', 'string');
      const id = optional(fragment, 'id', 'string');
      const call = callFor(optional(fragment, 'index', 'integer'), id, body);
      call.id ||= id;
      call.custom ||= isObject(fragment.custom);
      call.seal ??= thoughtSignature(fragment);
      if (isObject(body.arguments)) call.held += JSON.stringify(body.arguments);
      else call.held += optional(body, call.custom ? 'input' : 'arguments', 'string') ?? '';
      if (name && !call.open) {
        const extra = unknownFields(fragment, CALL);
        const part = { type: 'tool_call', id: call.id || newCallId(), name, arguments: '' } as const;
        call.open = out.open(withExtra(part, call.custom ? { ...extra, type: 'custom' } : extra));
      }
      if (!call.open || call.custom) return;
      call.open.append(call.held);
      call.held = '';
    },
    end() {
      calls.forEach(close);
      return calls.length > 0;
    },
  };
}

export interface ChoiceReader {
  readonly out: Sequencer;
  read(choice: JsonObject): void;
  hasReason(): boolean;
  end(): { readonly reason: FinishReason; readonly extra?: JsonObject };
}

/** Reads one choice. A whole message is read as a stream's only delta, and legacy completions have `text` for one. */
export function choiceReader(out: Sequencer): ChoiceReader {
  const prose = proseWriter(out);
  const calls = callReader(out);
  let extra: Record<string, unknown> | undefined;
  let reason: string | undefined;
  let refused = false;

  /** Mistral's reasoning models send blocks in place of a string. */
  function readBlock(block: JsonObject): void {
    each(block, 'thinking', (thought) => prose.write(THINKING_BLOCK, optional(thought, 'text', 'string')));
    prose.write(TEXT, optional(block, 'text', 'string'));
  }

  function readDelta(delta: JsonObject): void {
    if (delta.reasoning_content) prose.write(REASONING, optional(delta, 'reasoning_content', 'string'));
    else if (typeof delta.reasoning === 'string') prose.write(OTHER_REASONING, delta.reasoning);
    if (typeof delta.content === 'string') prose.write(TEXT, delta.content);
    else each(delta, 'content', readBlock);
    if (delta.refusal) {
      refused = true;
      prose.write(REFUSAL, optional(delta, 'refusal', 'string'));
    }
    if (!delta.tool_calls) return;
    each(delta, 'tool_calls', (fragment) => {
      prose.end();
      calls.read(fragment);
    });
  }

  return {
    out,
    read(choice) {
      reason = optional(choice, 'finish_reason', 'string') || reason;
      if (choice.error || (reason && FAILED.test(reason))) {
        throw upstreamError('openai-chat', choice.error ?? `The model failed in the middle of its answer: ${reason}.`);
      }
      if (choice.text) prose.write(TEXT, optional(choice, 'text', 'string'));
      insideOptional(choice, choice.delta ? 'delta' : 'message', readDelta);
      const unknown = unknownFields(choice, CHOICE);
      if (!unknown) return;
      extra ??= {};
      gather(extra, unknown);
    },
    hasReason: () => reason !== undefined,
    end() {
      prose.end();
      const calledTool = calls.end();
      const stated = refused ? 'refusal' : decodeReason(reason);
      const { delta, ...rest } = extra ?? {};
      // The neutral reasons cannot tell these from a filtered answer and a plain stop.
      const finish_reason = refused || reason === 'function_call' ? reason : undefined;
      return {
        reason: calledTool && stated === 'stop' ? 'tool_calls' : stated,
        extra: unlessEmpty({ ...rest, message: delta ?? rest.message, finish_reason }),
      };
    },
  };
}
