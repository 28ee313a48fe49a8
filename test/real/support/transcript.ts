import type { Seen } from '../../support/upstream.ts';

const blocks = (content: any): any[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const text = (content: any) =>
  blocks(content)
    .map((block) => block.text ?? '')
    .join('');
const call = (name: string, json: string) => `call: ${name} ${JSON.stringify(JSON.parse(json))}`;

function blockLines(role: string, block: any): string[] {
  if (block.type === 'tool_use') return [call(block.name, JSON.stringify(block.input))];
  if (block.type === 'tool_result') return resultLines(block.content);
  if (block.type === 'thinking') return [`reasoning: ${block.signature}`];
  if (!block.type.includes('image')) return block.text ? [`${role}: ${block.text}`] : [];
  return [`image: ${block.source?.data ?? (block.image_url.url ?? block.image_url).split(',')[1]}`];
}

function resultLines(content: any) {
  const images = blocks(content).filter((block) => block.type.includes('image'));
  return [`result: ${text(content)}`, ...images.flatMap((image) => blockLines('user', image))];
}

function itemLines(item: any): string[] {
  if (item.type === 'function_call') return [call(item.name, item.arguments)];
  if (item.type === 'function_call_output') return resultLines(item.output);
  if (item.type === 'reasoning') return [`reasoning: ${item.encrypted_content}`];
  if (item.role === 'tool') return resultLines(item.content);
  return [
    ...blocks(item.content).flatMap((block) => blockLines(item.role === 'developer' ? 'system' : item.role, block)),
    ...(item.tool_calls ?? []).map((each: any) => call(each.function.name, each.function.arguments)),
  ];
}

/** What a request in any dialect shows the model, as lines such as `user: Hi.`, `call: read {}` and `result: 42`. */
export function transcript({ body }: Seen) {
  const system = { role: 'system', content: body.system ?? body.instructions };
  return [system, ...(body.messages ?? body.input)].flatMap(itemLines);
}

/** The tools that a request in any dialect offers the model. */
export function offeredTools({ body }: Seen): { name: string; description?: string; schema: any }[] {
  const within = (holder: any): any[] =>
    (holder.tools ?? []).flatMap((tool: any) => (tool.tools ? within(tool) : tool));
  return [body, ...(body.input ?? [])].flatMap(within).map((declared) => {
    const tool = declared.function ?? declared;
    return {
      name: tool.name ?? tool.type,
      description: tool.description,
      schema: tool.input_schema ?? tool.parameters,
    };
  });
}
