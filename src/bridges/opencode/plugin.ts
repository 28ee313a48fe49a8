/** What the gateway and its plugin leave for each other in a session's working directory. */
export const FILES = { tools: 'tools.json', loaded: 'loaded' };

/**
 * Runs inside opencode. It puts the turn that the gateway wrote in place of opencode's own prompt and history, offers
 * the caller's tools, runs none, stops after one generation, and reports what the protocol leaves out.
 */
export const PLUGIN = `
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const Gateway = async ({ directory, client }) => {
  const read = (name) => JSON.parse(readFileSync(join(directory, name), 'utf8'));
  const tools = new Map(read('${FILES.tools}').map((tool) => [tool.name, tool]));
  const turns = new Map();

  function report(sessionId, event) {
    const message = { jsonrpc: '2.0', method: '_gateway/event', params: { sessionId, event } };
    process.stdout.write(JSON.stringify(message) + '\\n');
  }

  function stop(id) {
    client.session.abort({ path: { id } });
    return new Promise(() => {});
  }

  // The last tool calls of the history were made in this session, and their originals hold signed reasoning.
  function withOriginals(history, session) {
    const callsOf = ({ parts }) => parts.filter((part) => part.type === 'tool');
    const originals = session.filter((message) => callsOf(message).length);
    return history.toReversed().map((message) => {
      const calls = callsOf(message);
      const original = calls.length && originals.pop();
      if (!original) return message;
      return { ...original, parts: original.parts.map((part) => (part.type === 'tool' ? { ...part, ...calls.shift() } : part)) };
    }).reverse();
  }

  return {
    tool: Object.fromEntries([...tools.keys()].map((name) => [name, { description: '', args: {}, execute: async () => '' }])),
    async config(config) {
      config.mcp = {};
      config.permission = Object.fromEntries([['*', 'deny'], ...[...tools.keys()].map((name) => [name, 'allow'])]);
      writeFileSync(join(directory, '${FILES.loaded}'), '');
    },
    async 'tool.definition'({ toolID }, output) {
      const tool = tools.get(toolID);
      if (tool) Object.assign(output, { description: tool.description ?? '', jsonSchema: tool.parameters });
    },
    async 'tool.execute.before'({ tool }) {
      if (!tools.has(tool)) throw new Error('Not a tool of the caller.');
    },
    async 'experimental.chat.messages.transform'(_, { messages }) {
      const { role, sessionID } = messages.at(-1).info;
      if (role !== 'user') await stop(sessionID);
      const { messages: history, ...turn } = read(sessionID + '.json');
      turns.set(sessionID, turn);
      for (const message of withOriginals(history, messages.splice(0))) messages.push(message);
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      const turn = turns.get(sessionID);
      if (!turn) return;
      system.splice(0, system.length, ...(turn.system ? [turn.system] : []));
      turn.replaced = true;
    },
    async 'chat.params'({ sessionID, model }) {
      const turn = turns.get(sessionID);
      turns.delete(sessionID);
      const input = turn?.inputs.find((kind) => !model.capabilities.input[kind]);
      if (turn?.replaced && !input) return;
      report(sessionID, { type: input ? 'gateway.unsupported' : 'gateway.unlocked', properties: { input } });
      await stop(sessionID);
    },
    async event({ event }) {
      const { sessionID, part } = event.properties;
      const wanted = ['session.status', 'session.error'].includes(event.type) || ['tool', 'step-finish'].includes(part?.type);
      if (wanted) report(sessionID ?? part?.sessionID, event);
    },
  };
};
`;
