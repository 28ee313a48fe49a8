import { afterTest } from '../../support/fixture.ts';
import { type Bridged, type BridgedOptions, startBridged } from '../support/bridges.ts';
import { transcript } from '../support/transcript.ts';

export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
export const PARAMETERS = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };

export const user = (content: any) => ({ role: 'user', content }) as const;
export const tool = (name: string, description = `Runs ${name}.`) =>
  ({ type: 'function', function: { name, description, parameters: PARAMETERS } }) as const;
export const resultFor = (call: { id: string }, content: string) =>
  ({ role: 'tool', tool_call_id: call.id, content }) as const;

/** One gateway for a suite. Each test starts with no requests seen and a script that says hello. */
export function useBridged(options?: BridgedOptions) {
  const gateway = {} as Bridged;
  before(async () => void Object.assign(gateway, await startBridged(options)));
  beforeEach(() => Object.assign(gateway.upstream, { requests: [], script: () => 'Hello.' }));
  after(() => gateway.close());
  return gateway;
}

export async function bridgedForTest(options: BridgedOptions) {
  const gateway = await startBridged(options);
  afterTest(gateway.close);
  return gateway;
}

export async function ask({ openai }: Pick<Bridged, 'openai'>, model: string, messages: string | any[], more = {}) {
  const list = typeof messages === 'string' ? [user(messages)] : messages;
  return (await openai.chat.completions.create({ model, messages: list, ...more })).choices[0]!;
}

/** What the model was last shown, without the system prompt. */
export const lastTurns = ({ upstream }: Bridged) =>
  transcript(upstream.requests.at(-1)!).filter((line) => !line.startsWith('system: '));
