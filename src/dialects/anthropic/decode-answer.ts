import type { AnswerPart } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { AnswerReader } from '../codec.ts';
import { argumentsObject } from '../content.ts';
import { known, objectAt, unknownFields } from '../extras.ts';
import { each, inside, optional, required } from '../fields.ts';
import { type OpenPart, type Sequencer, writePart } from '../sequencer.ts';
import { malformed } from '../upstream-errors.ts';
import { decodeAnswerBlock } from './blocks.ts';
import { decodeReason, decodeUsage } from './usage.ts';

const MESSAGE = known('id type role model content stop_reason stop_sequence usage');
const MESSAGE_DELTA = known('type delta usage');

interface BlockReader {
  delta(delta: JsonObject): void;
  stop(): void;
}

/** A block of Anthropic's own, such as a server tool's call, is passed on once it is whole. */
function nativeReader(out: Sequencer, start: JsonObject): BlockReader {
  const block = { ...start };
  let input = '';
  return {
    delta({ type, partial_json, ...fields }) {
      if (typeof partial_json === 'string') input += partial_json;
      for (const [key, value] of Object.entries(fields)) {
        block[key] = typeof value === 'string' && typeof block[key] === 'string' ? block[key] + value : value;
      }
    },
    stop: () => writePart(out, { type: 'native', block: input ? { ...block, input: argumentsObject(input) } : block }),
  };
}

function partReader(out: Sequencer, part: Exclude<AnswerPart, { type: 'native' }>): BlockReader {
  let seal = part.type === 'reasoning' ? part.seal : undefined;
  const citations: unknown[] = [];
  const open: OpenPart = out.open(part.type === 'tool_call' ? { ...part, arguments: '' } : part);
  return {
    delta(delta) {
      if (delta.type === 'text_delta') open.append(required(delta, 'text', 'string'));
      else if (delta.type === 'input_json_delta') open.append(required(delta, 'partial_json', 'string'));
      else if (delta.type === 'thinking_delta') open.append(required(delta, 'thinking', 'string'));
      else if (delta.type === 'citations_delta') citations.push(delta.citation);
      else if (delta.type === 'signature_delta' && delta.signature) {
        seal = { issuer: 'anthropic', data: required(delta, 'signature', 'string') };
      }
    },
    stop() {
      // Some servers send a call's whole input with its start.
      if (part.type === 'tool_call' && !open.text) open.append(part.arguments);
      open.close({ seal, extra: citations.length ? { citations } : undefined });
    },
  };
}

export function answerReader(out: Sequencer): AnswerReader {
  const blocks = new Map<unknown, BlockReader>();
  let usage: JsonObject | undefined;
  let ending: JsonObject | undefined;

  function start(message: JsonObject): void {
    usage = objectAt(message, 'usage');
    const [id, model] = [optional(message, 'id', 'string'), optional(message, 'model', 'string')];
    const extra = unknownFields(message, MESSAGE);
    out.start({ type: 'start', dialect: 'anthropic', id, model, usage: usage && decodeUsage(usage), extra });
  }

  function finish(): void {
    for (const block of blocks.values()) block.stop();
    const { reason, extra: named } = decodeReason(optional(ending ?? {}, 'stop_reason', 'string'));
    const stopSequence = optional(ending ?? {}, 'stop_sequence', 'string');
    const unknown = ending && unknownFields(ending, MESSAGE);
    const extra = named || unknown ? { ...unknown, ...named } : undefined;
    out.finish({ type: 'finish', reason, stopSequence, usage: usage && decodeUsage(usage), extra });
  }

  function blockAt({ index }: JsonObject): BlockReader {
    const block = blocks.get(index);
    if (!block) throw malformed('it continues a block that is not open.');
    return block;
  }

  function event(wire: JsonObject): void {
    switch (wire.type) {
      case 'content_block_delta':
        inside(wire, 'delta', blockAt(wire).delta);
        break;
      case 'content_block_start': {
        const part = inside(wire, 'content_block', decodeAnswerBlock);
        blocks.get(wire.index)?.stop();
        blocks.set(wire.index, part.type === 'native' ? nativeReader(out, part.block) : partReader(out, part));
        break;
      }
      case 'content_block_stop':
        blocks.get(wire.index)?.stop();
        blocks.delete(wire.index);
        break;
      case 'message_start':
        inside(wire, 'message', start);
        break;
      case 'message_delta': {
        ending = { ...unknownFields(wire, MESSAGE_DELTA), ...objectAt(wire, 'delta') };
        const counted = Object.entries(objectAt(wire, 'usage') ?? {}).filter(([, value]) => value !== null);
        if (counted.length) usage = { ...usage, ...Object.fromEntries(counted) };
        break;
      }
      case 'message_stop':
        finish();
    }
  }

  return {
    event,
    whole(message) {
      start(message);
      required(message, 'content', 'list');
      for (const part of each(message, 'content', decodeAnswerBlock)) writePart(out, part);
      ending = { stop_reason: message.stop_reason, stop_sequence: message.stop_sequence };
      finish();
    },
  };
}
