import type { JsonObject } from '../../core/json.ts';
import type {
  ChatRequest,
  Message,
  OutputFormat,
  Part,
  Seal,
  Tool,
  ToolCallPart,
  ToolChoice,
} from '../../core/request.ts';
import {
  annotated,
  bothResults,
  type Content,
  decodeContent,
  decodeUrl,
  joinTurns,
  NO_PARAMETERS,
  sourceOfFile,
  splitSystem,
} from '../content.ts';
import { decodeEffort } from '../effort.ts';
import { defined, known, merge, objectAt, unknownFields, unlessEmpty, withExtra } from '../extras.ts';
import {
  atLeastOne,
  atMost,
  bodyObject,
  each,
  inside,
  insideOptional,
  invalid,
  oneOf,
  optional,
  required,
} from '../fields.ts';
import { decodeFreeform, freeformArguments } from '../freeform.ts';
import { checkToolChoice, decodeRandomness } from '../request-checks.ts';

const MAX_CHOICES = 128;

const MARKER = { cache_control: known('type ttl') };
const TEXT = known('type text', MARKER);
const IMAGE = known('type', { ...MARKER, image_url: known('url') });
const FILE = known('type', { ...MARKER, file: known('file_data filename') });
const AUDIO = known('type', { ...MARKER, input_audio: known('data format') });
const MESSAGE = known('role content');
const ASSISTANT = known('role content tool_calls reasoning_content reasoning');
const RESULT = known('role content tool_call_id', MARKER);
const TOOL = known('type', { ...MARKER, function: known('name description parameters strict') });
const CUSTOM_TOOL = known('', { custom: known('name description') });
export const CALL = known('index id type', {
  function: known('name arguments'),
  custom: known('name input'),
  extra_content: known('', { google: known('thought_signature') }),
});
const REQUEST = known(
  'model messages tools tool_choice parallel_tool_calls reasoning_effort max_tokens temperature top_p stop seed n stream',
  { response_format: known('type', { json_schema: known('name schema strict') }) },
);

function decodeBlock(block: JsonObject): Content {
  const type = required(block, 'type', 'name');
  if (type === 'text') return annotated({ type, text: required(block, 'text', 'string') }, block, TEXT);
  if (type === 'image_url') {
    const source = inside(block, type, (image) => decodeUrl(image, 'url'));
    return annotated({ type: 'image', source }, block, IMAGE);
  }
  if (type === 'input_audio') {
    const [format, data] = inside(
      block,
      type,
      (audio) => [required(audio, 'format', 'name'), required(audio, 'data', 'name')] as const,
    );
    return annotated({ type: 'audio', source: { type: 'base64', mediaType: `audio/${format}`, data } }, block, AUDIO);
  }
  if (type !== 'file' || objectAt(block, type)?.file_id) return { type: 'native', block };
  const file = inside(block, type, (file) =>
    defined({
      type,
      source: sourceOfFile(required(file, 'file_data', 'name')),
      name: optional(file, 'filename', 'string'),
    }),
  );
  return annotated(file, block, FILE);
}

export function thoughtSignature(call: JsonObject): Seal | undefined {
  const data = objectAt(objectAt(call, 'extra_content'), 'google')?.thought_signature;
  return typeof data === 'string' ? { issuer: 'google', data } : undefined;
}

function decodeCall(call: JsonObject): ToolCallPart {
  const custom = call.type === 'custom';
  const body = inside(call, custom ? 'custom' : 'function', (body) => ({
    name: required(body, 'name', 'name'),
    arguments: custom
      ? freeformArguments(required(body, 'input', 'string'))
      : (optional(body, 'arguments', 'string') ?? '{}'),
  }));
  const extra = unknownFields(call, CALL);
  const part = defined({ type: 'tool_call', id: required(call, 'id', 'name'), ...body, seal: thoughtSignature(call) });
  return withExtra(part, custom ? { ...extra, type: 'custom' } : extra);
}

function decodeAssistant(wire: JsonObject): Message {
  const parts: Part[] = [...decodeContent(wire, 'content', decodeBlock), ...each(wire, 'tool_calls', decodeCall)];
  const { reasoning_content: usual, reasoning: other } = wire;
  if (typeof usual === 'string') parts.unshift({ type: 'reasoning', text: usual });
  else if (typeof other === 'string') parts.unshift({ type: 'reasoning', text: other, extra: { field: 'reasoning' } });
  return withExtra({ role: 'assistant', parts }, unknownFields(wire, ASSISTANT));
}

function decodeMessage(wire: JsonObject): Message {
  const role = oneOf(wire, 'role', ['user', 'assistant', 'tool', 'system', 'developer', 'function']);
  if (role === 'assistant') return decodeAssistant(wire);
  if (wire.content == null && role !== 'tool') throw invalid('content', 'expected a string or an array');
  const parts = decodeContent(wire, 'content', decodeBlock);
  if (role === 'tool') {
    const callId = required(wire, 'tool_call_id', 'name');
    return { role: 'user', parts: [annotated({ type: 'tool_result', callId, content: parts }, wire, RESULT)] };
  }
  const extra = unknownFields(wire, MESSAGE);
  if (role === 'user' || role === 'system') return withExtra({ role, parts }, extra);
  return { role: role === 'developer' ? 'system' : 'user', parts, extra: { ...extra, role } };
}

/** The fields of a function, which the Responses API spells the same. */
export function decodeFunction(wire: JsonObject): Tool {
  return defined({
    name: required(wire, 'name', 'name'),
    description: optional(wire, 'description', 'string'),
    parameters: optional(wire, 'parameters', 'object') ?? NO_PARAMETERS,
    strict: optional(wire, 'strict', 'boolean'),
  });
}

function decodeTool(wire: JsonObject): Tool {
  const type = optional(wire, 'type', 'name') ?? 'function';
  if (type === 'function') return annotated(inside(wire, type, decodeFunction), wire, TOOL);
  if (type === 'custom') return withExtra(inside(wire, type, decodeFreeform), unknownFields(wire, CUSTOM_TOOL));
  const name = objectAt(wire, type)?.name;
  return { name: typeof name === 'string' ? name : type, parameters: NO_PARAMETERS, native: wire };
}

export function decodeSchemaFormat(wire: JsonObject): OutputFormat {
  return defined({
    type: 'schema',
    schema: optional(wire, 'schema', 'object') ?? {},
    name: optional(wire, 'name', 'string'),
    strict: optional(wire, 'strict', 'boolean'),
  });
}

function decodeFormat(wire: JsonObject): OutputFormat | undefined {
  const type = oneOf(wire, 'type', ['text', 'json_object', 'json_schema']);
  if (type === 'json_schema') return inside(wire, type, decodeSchemaFormat);
  return type === 'json_object' ? { type: 'json' } : undefined;
}

function decodeToolChoice(body: JsonObject): ToolChoice | undefined {
  if (typeof body.tool_choice === 'string') return oneOf(body, 'tool_choice', ['auto', 'none', 'required']);
  return insideOptional(body, 'tool_choice', (choice) =>
    choice.type === 'function' || choice.type === 'custom'
      ? { name: inside(choice, choice.type, (named) => required(named, 'name', 'name')) }
      : undefined,
  );
}

/** The settings that chat and legacy completions share. */
export function decodeSampling(body: JsonObject): Pick<ChatRequest, 'model'> & Partial<ChatRequest> {
  return {
    model: required(body, 'model', 'name'),
    maxTokens: optional(body, 'max_completion_tokens', 'count') ?? optional(body, 'max_tokens', 'count'),
    ...decodeRandomness(body),
    stop: typeof body.stop === 'string' ? [body.stop] : optional(body, 'stop', 'strings'),
    seed: optional(body, 'seed', 'integer'),
    choices: atMost(MAX_CHOICES, body, 'n', 'count'),
    stream: optional(body, 'stream', 'boolean'),
  };
}

export function decodeRequest(input: unknown): ChatRequest {
  const body = bodyObject(input);
  const toolChoice = decodeToolChoice(body);
  const extra = unknownFields(body, REQUEST);
  const request: ChatRequest = defined({
    dialect: 'openai-chat',
    ...decodeSampling(body),
    ...splitSystem(joinTurns(atLeastOne('messages', each(body, 'messages', decodeMessage)), bothResults)),
    tools: each(body, 'tools', decodeTool),
    toolChoice,
    parallelToolCalls: optional(body, 'parallel_tool_calls', 'boolean'),
    format: insideOptional(body, 'response_format', decodeFormat),
    reasoning: unlessEmpty({ effort: decodeEffort(body, 'reasoning_effort') }),
    extra: body.tool_choice && !toolChoice ? merge({ tool_choice: body.tool_choice }, extra) : extra,
  });
  return checkToolChoice(request);
}
