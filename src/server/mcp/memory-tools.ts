import * as z from 'zod';
import { type Facts, statement } from '../../memory/facts.ts';
import { type Tool, tool } from './tool.ts';

const fact = z.looseObject({ id: z.string(), subject: z.string(), relation: z.string(), value: z.string() });
const listing = z.object({ facts: z.array(fact) });

export function memoryTools(facts: Facts): Tool[] {
  return [
    tool({
      name: 'gateway_memory_add',
      title: 'Remember a fact',
      description:
        'Stores a fact for later conversations. It replaces any with the same subject and relation. Secrets and personal data are refused.',
      effect: 'write',
      input: statement.strict(),
      output: fact,
      run: (stated, { caller }) => facts.add(caller, stated),
    }),
    tool({
      name: 'gateway_memory_list',
      title: 'List remembered facts',
      description: 'Lists every fact that is remembered for this client, newest first.',
      effect: 'read',
      input: z.strictObject({}),
      output: listing,
      run: async (_, { caller }) => ({ facts: await facts.list(caller) }),
    }),
    tool({
      name: 'gateway_memory_search',
      title: 'Search remembered facts',
      description: 'Finds the remembered facts that share words with a query, and the facts that those lead to.',
      effect: 'read',
      input: z.strictObject({ query: z.string().min(1) }),
      output: listing,
      run: async ({ query }, { caller }) => ({ facts: await facts.list(caller, query) }),
    }),
    tool({
      name: 'gateway_memory_forget',
      title: 'Forget a fact',
      description: 'Removes one fact from memory and from disk.',
      effect: 'delete',
      input: z.strictObject({ id: z.string() }),
      output: z.object({ forgotten: z.string() }),
      run: ({ id }, { caller }) => facts.forget(caller, id).then(() => ({ forgotten: id })),
    }),
  ];
}
