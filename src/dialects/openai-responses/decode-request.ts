import type { JsonObject } from '../../core/json.ts';
import {
  type ChatRequest,
  type Message,
  type OutputFormat,
  type Tool,
  type ToolChoice,
  textMessage,
} from '../../core/request.ts';
import { bothResults, joinTurns, splitSystem } from '../content.ts';
import { decodeEffort } from '../effort.ts';
import { defined, known, merge, unknownFields, unlessEmpty } from '../extras.ts';
import { atLeastOne, bodyObject, each, insideOptional, invalid, oneOf, optional, required } from '../fields.ts';
import { decodeSchemaFormat } from '../openai-chat/decode-request.ts';
import { checkToolChoice, decodeRandomness } from '../request-checks.ts';
import { decodeItem, decodeOutput } from './decode-items.ts';
import { allTools, decodeTools, flatName, isToolSearch, originOf } from './tools.ts';

const REQUEST = known(
  'model input instructions tools tool_choice parallel_tool_calls max_output_tokens temperature top_p stream',
  { reasoning: known('effort'), text: known('', { format: known('type name schema strict') }) },
);

/** What an earlier response hands on to the one that continues it. */
export interface Thread {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[];
}

export function isInstructions({ extra }: Message): boolean {
  return extra?.origin === 'instructions';
}

function oneTurn(previous: Message, next: Message): boolean {
  return (previous.role === 'assistant' && next.role === 'assistant') || bothResults(previous, next);
}

/** The instructions and the top-level tools hold for one response only. */
export function threadAfter({ system, messages, tools }: ChatRequest, output: readonly JsonObject[]): Thread {
  const answer: Message = { role: 'assistant', parts: output.flatMap(decodeOutput) };
  return {
    messages: [...system.filter((message) => !isInstructions(message)), ...messages, answer],
    tools: tools.filter((tool) => originOf(tool).additional),
  };
}

function decodeInput(body: JsonObject): Thread {
  if (typeof body.input === 'string') return { messages: [textMessage('user', body.input)], tools: [] };
  if (body.input != null && !Array.isArray(body.input)) throw invalid('input', 'expected a string or an array');
  const tools: Tool[][] = [];
  const messages = each(body, 'input', (item) => {
    if (item.type === 'additional_tools' || isToolSearch(item, '_output')) tools.push(decodeTools(item));
    return decodeItem(item);
  });
  return { messages, tools: tools.flat() };
}

function decodeFormat(wire: JsonObject): OutputFormat | undefined {
  const type = oneOf(wire, 'type', ['text', 'json_object', 'json_schema']);
  if (type === 'json_schema') return decodeSchemaFormat(wire);
  return type === 'json_object' ? { type: 'json' } : undefined;
}

function decodeToolChoice(body: JsonObject): ToolChoice | undefined {
  if (typeof body.tool_choice === 'string') return oneOf(body, 'tool_choice', ['auto', 'none', 'required']);
  return insideOptional(body, 'tool_choice', (choice) =>
    choice.type === 'function' || choice.type === 'custom'
      ? { name: flatName(required(choice, 'name', 'name'), optional(choice, 'namespace', 'string')) }
      : undefined,
  );
}

export function decodeRequest(wire: unknown, earlier: Thread = { messages: [], tools: [] }): ChatRequest {
  const body = bodyObject(wire);
  const model = required(body, 'model', 'name');
  if (optional(body, 'background', 'boolean')) throw invalid('background', 'not offered here; use `stream` instead');
  const input = decodeInput(body);
  const text = optional(body, 'instructions', 'string');
  const instructions = text ? [{ ...textMessage('system', text), extra: { origin: 'instructions' } }] : [];
  const history = joinTurns([...earlier.messages, ...input.messages], oneTurn);
  // A prompt that is stored at the vendor brings its own messages.
  if (!body.prompt) atLeastOne('input', history);
  const toolChoice = decodeToolChoice(body);
  const extra = unknownFields(body, REQUEST);
  const request: ChatRequest = defined({
    dialect: 'openai-responses',
    model,
    ...splitSystem([...instructions, ...history]),
    tools: allTools(decodeTools(body), [...earlier.tools, ...input.tools]),
    toolChoice,
    parallelToolCalls: optional(body, 'parallel_tool_calls', 'boolean'),
    format: insideOptional(body, 'text', (settings) => insideOptional(settings, 'format', decodeFormat)),
    reasoning: insideOptional(body, 'reasoning', (asked) => unlessEmpty({ effort: decodeEffort(asked, 'effort') })),
    maxTokens: optional(body, 'max_output_tokens', 'count'),
    ...decodeRandomness(body),
    stream: optional(body, 'stream', 'boolean'),
    extra: body.tool_choice && !toolChoice ? merge({ tool_choice: body.tool_choice }, extra) : extra,
  });
  return checkToolChoice(request);
}
