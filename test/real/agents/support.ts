import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Script, type Seen, sendJson } from '../../support/upstream.ts';
import type { Turn } from '../../support/wires.ts';
import { useBridged } from '../bridges/support.ts';
import type { Bridged, BridgedOptions } from '../support/bridges.ts';
import { offeredTools, transcript } from '../support/transcript.ts';

export const MODELS = {
  gemini: 'gemini/gemini-2.5-pro',
  opencode: 'opencode/openai/gpt-5.4',
  aider: 'aider/openai/large',
};
export type Kind = keyof typeof MODELS;

export function aiderPath() {
  const path = process.env.TEST_AIDER;
  if (!path) throw new Error('TEST_AIDER is not set. Run .ci/install/aider.sh and export what it prints.');
  return path;
}

/** The `providers` setting that sends one agent's own traffic to a scripted upstream. */
export function providersFor(kind: Kind) {
  return (url: string) => ({
    [kind]: {
      kind,
      apiKey: `key-for-${kind}`,
      baseUrl: kind === 'gemini' ? url : `${url}/v1`,
      ...(kind === 'aider' && { command: aiderPath(), models: ['openai/large'] }),
    },
  });
}

function geminiChunks({ text = [], reasoning, toolCalls = [], cutOff, usage = { input: 11, output: 7 } }: Turn) {
  const parts = [
    ...(reasoning ? [{ text: reasoning, thought: true }] : []),
    ...[text].flat().map((piece) => ({ text: piece })),
    ...toolCalls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  const usageMetadata = { promptTokenCount: usage.input, candidatesTokenCount: usage.output };
  return [
    ...parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
    { candidates: [{ finishReason: cutOff ? 'MAX_TOKENS' : 'STOP' }], usageMetadata },
  ];
}

/** Has the upstream speak Google's API too. */
export function withGemini(script: Script): Script {
  return async (request, response) => {
    if (request.path.endsWith(':countTokens')) return sendJson(response, 200, { totalTokens: 1 });
    const result = await script(request, response);
    if (result === undefined || !request.body.contents) return result;
    const turn = typeof result === 'string' ? { text: result } : result;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const chunk of geminiChunks(turn).slice(0, turn.frames)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    if (turn.frames === undefined) response.end();
  };
}

/** As `transcript`, for Google's API too. There the text parts of a turn are one text. */
export function shown(request: Seen): string[] {
  const { contents, systemInstruction } = request.body;
  if (!contents) return transcript(request);
  return [{ ...systemInstruction, role: 'system' }, ...contents].flatMap(({ role, parts = [] }) => {
    const text = parts.map((part: any) => part.text ?? '').join('');
    const images = parts.flatMap(({ inlineData }: any) => (inlineData ? [`image: ${inlineData.data}`] : []));
    return [...(text ? [`${role === 'model' ? 'assistant' : role}: ${text}`] : []), ...images];
  });
}

export function toolNames(request: Seen): string[] {
  const { contents, tools = [] } = request.body;
  const offered = contents ? tools.flatMap((each: any) => each.functionDeclarations ?? []) : offeredTools(request);
  return offered.map(({ name }: any) => name);
}

export const lastShown = ({ upstream }: Bridged) => shown(upstream.requests.at(-1)!);

/** The gateway retries nothing, and no failure opens its breaker. */
export const PATIENT = { routing: { retries: { count: 0 }, breaker: { failures: 1000 } } };

/** One gateway and one process of the agent for a suite. */
export function useAgent(kind: Kind, prepare?: BridgedOptions['prepare']) {
  const gateway = useBridged({ providers: providersFor(kind), prepare, settings: PATIENT });
  const upstreamDoes = (script: Script) => void Object.assign(gateway.upstream, { script: withGemini(script) });
  beforeEach(() => upstreamDoes(() => 'Hello.'));
  return { gateway, upstreamDoes, model: MODELS[kind] };
}

export async function doctorOn({ json }: Bridged, name: string, call = false) {
  const { checks } = await json('POST', '/api/dashboard/doctor', { call });
  return checks.find((check: any) => check.name === name);
}

/** Writes a shell script to stand where the program would. */
export async function plantProgram(home: string, script: string): Promise<undefined> {
  await writeFile(join(home, 'program'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Keeps Aider from asking questions and from calling its makers. */
export const QUIET_AIDER = [
  'git',
  'check-update',
  'analytics',
  'show-model-warnings',
  'show-release-notes',
  'auto-lint',
].map((feature) => `--no-${feature}`);

/** Runs a program by its path to its end. */
export function runCommand([file, ...args]: string[], cwd: string, env: Record<string, string | undefined>) {
  const running = promisify(execFile)(file!, args, { cwd, env, timeout: 100_000 });
  running.child.stdin!.end();
  return running;
}
