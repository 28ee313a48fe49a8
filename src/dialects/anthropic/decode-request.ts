import type { JsonObject } from '../../core/json.ts';
import {
  type ChatRequest,
  type Message,
  type OutputFormat,
  type Part,
  type Tool,
  type ToolChoice,
  textMessage,
} from '../../core/request.ts';
import { BILLING_LINE } from '../billing-header.ts';
import { annotated, decodeContent, NO_PARAMETERS } from '../content.ts';
import { decodeEffort } from '../effort.ts';
import { defined, known, objectAt, unknownFields, unlessEmpty, withExtra } from '../extras.ts';
import { atLeastOne, bodyObject, each, insideOptional, invalid, oneOf, optional, required } from '../fields.ts';
import { checkToolChoice, decodeRandomness } from '../request-checks.ts';
import { cacheable, decodeAnswerBlock, decodeText, decodeUserBlock } from './blocks.ts';

const MESSAGE = known('role content');
const TOOL = cacheable('name description input_schema strict');
const REQUEST = known('model system messages tools max_tokens temperature top_p stop_sequences stream output_format', {
  output_config: known('effort', { format: known('type schema') }),
  tool_choice: known('type name disable_parallel_tool_use'),
});

function decodeMessage(wire: JsonObject): Message {
  const role = oneOf(wire, 'role', ['user', 'assistant', 'system']);
  if (wire.content == null && role !== 'system') throw invalid('content', 'expected a string or an array');
  const parts = decodeContent<Part>(wire, 'content', role === 'assistant' ? decodeAnswerBlock : decodeUserBlock);
  return withExtra({ role, parts }, unknownFields(wire, MESSAGE));
}

/** One message for each block, and one for the billing line, so that its changes touch nothing else. */
function decodeSystem(body: JsonObject): Message[] {
  return decodeContent(body, 'system', decodeText).flatMap((part): Message[] => {
    const [line] = (part.type === 'text' && BILLING_LINE.exec(part.text)) || [];
    if (part.type !== 'text' || !line || line === part.text) return [{ role: 'system', parts: [part] }];
    return [textMessage('system', line), { role: 'system', parts: [{ ...part, text: part.text.slice(line.length) }] }];
  });
}

function decodeTool(wire: JsonObject): Tool {
  const type = optional(wire, 'type', 'name') ?? 'custom';
  if (type !== 'custom')
    return { name: optional(wire, 'name', 'name') ?? type, parameters: NO_PARAMETERS, native: wire };
  const tool = defined({
    name: required(wire, 'name', 'name'),
    description: optional(wire, 'description', 'string'),
    parameters: required(wire, 'input_schema', 'object'),
    strict: optional(wire, 'strict', 'boolean'),
  });
  return annotated(tool, wire, TOOL);
}

function decodeToolChoice(wire: JsonObject): { toolChoice: ToolChoice; parallelToolCalls?: boolean } {
  const type = oneOf(wire, 'type', ['auto', 'any', 'tool', 'none']);
  const serial = optional(wire, 'disable_parallel_tool_use', 'boolean');
  const parallelToolCalls = serial === undefined ? undefined : !serial;
  if (type === 'tool') return { toolChoice: { name: required(wire, 'name', 'name') }, parallelToolCalls };
  return { toolChoice: type === 'any' ? 'required' : type, parallelToolCalls };
}

function decodeFormat(wire: JsonObject): OutputFormat {
  return { type: 'schema', schema: required(wire, 'schema', 'object'), strict: true };
}

/** `thinking` itself stays among the unknown fields, and goes to Anthropic as it came. */
function decodeReasoning(body: JsonObject): ChatRequest['reasoning'] {
  const effort = insideOptional(body, 'output_config', (config) => decodeEffort(config, 'effort'));
  return unlessEmpty({
    effort: effort ?? (objectAt(body, 'thinking')?.type === 'disabled' ? 'none' : undefined),
    budgetTokens: insideOptional(body, 'thinking', (thinking) => optional(thinking, 'budget_tokens', 'count')),
  });
}

export function decodeRequest(input: unknown, header: (name: string) => string | undefined): ChatRequest {
  const body = bodyObject(input);
  const request: ChatRequest = defined({
    dialect: 'anthropic',
    model: required(body, 'model', 'name'),
    system: decodeSystem(body),
    messages: atLeastOne('messages', each(body, 'messages', decodeMessage)),
    tools: each(body, 'tools', decodeTool),
    ...insideOptional(body, 'tool_choice', decodeToolChoice),
    format:
      insideOptional(body, 'output_config', (config) => insideOptional(config, 'format', decodeFormat)) ??
      insideOptional(body, 'output_format', decodeFormat),
    reasoning: decodeReasoning(body),
    maxTokens: required(body, 'max_tokens', 'count'),
    ...decodeRandomness(body),
    stop: optional(body, 'stop_sequences', 'strings'),
    stream: optional(body, 'stream', 'boolean'),
    betas: header('anthropic-beta')?.match(/[^,\s]+/g) ?? undefined,
    extra: unknownFields(body, REQUEST),
  });
  return checkToolChoice(request);
}
