import type { EventFilter } from '../core/events.ts';
import type { ChatRequest, Message } from '../core/request.ts';
import { renameCalls, safeName } from '../dialects/tool-names.ts';

/** Gives tools names that the CLI takes and does not reserve. The filter gives the model's calls their names back. */
export function withAliases(request: ChatRequest, reserved?: RegExp): { request: ChatRequest; restore: EventFilter } {
  // The dot makes `safeName` add a hash, so that no alias is another tool's name.
  const alias = (name: string): string => safeName(reserved?.test(name) ? `client.${name}` : name);
  const originals = new Map(request.tools.map(({ name }) => [alias(name), name]));

  function renamed(message: Message): Message {
    if (!message.parts.some((part) => part.type === 'tool_call' && alias(part.name) !== part.name)) return message;
    const parts = message.parts.map((part) => (part.type === 'tool_call' ? { ...part, name: alias(part.name) } : part));
    return { ...message, parts };
  }

  const unchanged = [...originals].every(([given, name]) => given === name);
  const tools = unchanged ? request.tools : request.tools.map((tool) => ({ ...tool, name: alias(tool.name) }));
  return {
    request: { ...request, tools, messages: request.messages.map(renamed) },
    restore: renameCalls(originals),
  };
}
