import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk';
import type { GatewayError } from '../../core/errors.ts';
import { type ChatRequest, systemText } from '../../core/request.ts';
import type { Connection } from '../acp/connection.ts';
import { type Agent, acpDriver, type Generation, type Launched, type Session } from '../acp/driver.ts';
import type { Bridge, Cli, Driver } from '../bridge.ts';
import { notLockable, overflow, vendorFailure } from '../failures.ts';
import { refuseTools, requireModel } from '../refusals.ts';
import { savedSession } from './history.ts';
import { createHome, launchGemini, systemPromptFile } from './lockdown.ts';
import { systemPromptTurns } from './system-prompt.ts';

const NO_TOOLS = 'it rewrites and shortens the results of tools';
/** Given no system prompt, it would send an empty one. */
const PLAIN_PROMPT = 'You are a helpful assistant.';
const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in/s;
/** These names have it ask one model which other should answer. */
const ROUTED = /^auto/;
/** Gemini CLI does not say that an answer was cut off, but only one that was comes this near the models' limit. */
const NEAR_OUTPUT_LIMIT = 65_500;

interface NewSession {
  readonly models: { readonly availableModels: readonly { readonly modelId: string; readonly name: string }[] };
}

/** Not yet part of the stable protocol. */
interface Counted extends PromptResponse {
  readonly usage?: { inputTokens: number; outputTokens: number; thoughtTokens?: number; cachedReadTokens?: number };
}

function problemIn(bridge: Bridge, update: SessionUpdate): GatewayError | undefined {
  if (update.sessionUpdate === 'tool_call') return notLockable(bridge, 'it offers the model tools of its own');
  if (update.sessionUpdate !== 'agent_thought_chunk' || update.content.type !== 'text') return undefined;
  const message = RETRY.exec(update.content.text)?.[1];
  return message ? vendorFailure(bridge, { message }) : undefined;
}

function finishOf(bridge: Bridge, { stopReason, usage }: Counted, answered: boolean): ReturnType<Generation['finish']> {
  if (stopReason === 'max_tokens') throw overflow(bridge);
  if (stopReason === 'max_turn_requests') {
    throw vendorFailure(bridge, { message: 'The model called a tool, though it was given none' });
  }
  // It reports a blocked or broken answer as a finished one.
  if (!answered || !usage?.inputTokens) return undefined;
  const reasoningTokens = usage.thoughtTokens ?? 0;
  const outputTokens = usage.outputTokens + reasoningTokens;
  return {
    reason: outputTokens < NEAR_OUTPUT_LIMIT ? 'stop' : 'length',
    usage: {
      inputTokens: usage.inputTokens,
      outputTokens,
      reasoningTokens,
      cacheReadTokens: usage.cachedReadTokens ?? 0,
    },
  };
}

async function chatsFolder(home: string): Promise<string> {
  const { projects } = JSON.parse(await readFile(join(home, '.gemini', 'projects.json'), 'utf8'));
  const folder = join(home, '.gemini', 'tmp', String(Object.values(projects)[0]), 'chats');
  await mkdir(folder, { recursive: true });
  return folder;
}

async function attach({ bridge, workingDirectory }: Cli, connection: Connection, home: string): Promise<Agent> {
  const place = { cwd: workingDirectory, mcpServers: [] };
  const { models } = await connection.request<NewSession>('session/new', place);
  const offered = models.availableModels
    .filter(({ modelId }) => !ROUTED.test(modelId))
    .map(({ modelId, name }) => ({ name: modelId, display: name, tools: false, images: true, reasoning: true }));
  const chats = await chatsFolder(home);
  const useSystemPrompt = systemPromptTurns(systemPromptFile(home));

  async function open(request: ChatRequest, dropped: Set<string>): Promise<Session> {
    refuseTools(bridge, request, NO_TOOLS);
    // It would answer with another model, and not say so.
    requireModel(bridge, request.model, offered);
    if (request.reasoning) dropped.add('reasoning_effort');
    const sessionId = randomUUID();
    const file = join(chats, `session-${sessionId.slice(0, 8)}.jsonl`);
    const { lines, prompt } = savedSession(bridge, sessionId, request.messages);
    let sent = (): void => {};
    return {
      id: sessionId,
      // A new session is as quick, and sends the same bytes.
      canTake: () => false,
      async prepare({ feed }) {
        await useSystemPrompt(systemText(request).trim() || PLAIN_PROMPT, new Promise((resolve) => (sent = resolve)));
        await writeFile(file, lines);
        await connection.request('session/load', { sessionId, ...place });
        await connection.request('session/set_model', { sessionId, modelId: request.model });
        let answered = false;
        return {
          prompt,
          inspect(update) {
            if (update.sessionUpdate !== 'available_commands_update') sent();
            answered ||= update.sessionUpdate === 'agent_message_chunk';
            const problem = problemIn(bridge, update);
            if (problem) feed.fail(problem);
          },
          finish: (response) => finishOf(bridge, response, answered),
        };
      },
      discard() {
        sent();
        return rm(file, { force: true });
      },
    };
  }

  return { open, account: async () => ({}), models: async () => offered };
}

async function launch(cli: Cli): Promise<Launched> {
  const home = await createHome(cli);
  return { child: launchGemini(cli, home), attach: (connection) => attach(cli, connection, home) };
}

/** It has no way to close a session, so a process serves a limited number. */
export const gemini: Driver = acpDriver({ oldest: '0.72.0', conversationsPerProcess: 100, abilities: [], launch });
