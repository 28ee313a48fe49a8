import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GatewayError } from '../../core/errors.ts';
import type { FinishReason } from '../../core/events.ts';
import { type ChatRequest, textOf } from '../../core/request.ts';
import { isLoopback } from '../../providers/transport.ts';
import type { Bridge, Cli, Conversation, Driver, Server } from '../bridge.ts';
import { requireVersion, signedOut, type VendorFailure, vendorFailure } from '../failures.ts';
import type { Feed } from '../feed.ts';
import type { Child } from '../process/child.ts';
import { connect, jsonLines } from '../process/rpc.ts';
import { cannotTake, requireTextOnly } from '../refusals.ts';
import { pythonOf } from './python.ts';
import { SCRIPT } from './script.ts';

const OLDEST = '0.86.0';
/** Aider's library reaches these plans by posing as their vendors' own clients. */
const POSING = /^(github_copilot|chatgpt)\//;
const ERROR_CLASSES = /^(litellm\.)?(\w+(Error|Exception)(:| -) )+/;
const EARLY_ENDS: Readonly<Record<string, FinishReason>> = { length: 'length', content_filter: 'refusal' };

interface Delta {
  readonly call: string;
  readonly content?: string;
  readonly reasoning_content?: string;
}

interface Completion {
  readonly reason?: string;
  readonly usage?: { readonly prompt_tokens: number; readonly completion_tokens: number };
}

interface Connection {
  ask<Result>(method: string, params?: object): Promise<Result>;
  cancel(call: string): void;
  readonly feeds: Map<string, Feed>;
}

function connectScript(bridge: Bridge, child: Child): Connection {
  const feeds = new Map<string, Feed>();
  const rpc = connect(bridge.display, child, jsonLines, {
    notification(_, params) {
      const { call, content, reasoning_content } = params as Delta;
      if (reasoning_content) feeds.get(call)?.write('reasoning', reasoning_content);
      if (content) feeds.get(call)?.write('text', content);
    },
    request: () => undefined,
  });
  return {
    feeds,
    cancel: (call) => feeds.delete(call) && rpc.notify('cancel', { call }),
    async ask<Result>(method: string, params?: object): Promise<Result> {
      const result = await rpc.request<Result & { failure?: VendorFailure }>(method, params);
      if (!result.failure) return result;
      throw vendorFailure(bridge, { ...result.failure, message: result.failure.message.replace(ERROR_CLASSES, '') });
    },
  };
}

/** An Aider that has been set up as a client of this gateway would send each call straight back. */
async function requireVendor({ bridge, baseUrl, apiKey }: Cli, { ask }: Connection, model: string): Promise<void> {
  if (POSING.test(model)) throw cannotTake(bridge, `${model}, which has a bridge of its own`);
  if (baseUrl) return;
  const { missingKeys, addresses } = await ask<{ missingKeys: string[]; addresses: string[] }>('inspect', { model });
  if (missingKeys.length && !apiKey) throw signedOut(bridge, `has no ${missingKeys.join(' or ')} for ${model}`);
  if (!addresses.some((address) => URL.canParse(address) && isLoopback(new URL(address)))) return;
  const problem = `${bridge.display}'s own settings send ${model} to this machine, which may be this gateway.`;
  throw new GatewayError('unsupported', `${problem} Connect that server as a provider of its own.`);
}

function converse(bridge: Bridge, { ask, cancel, feeds }: Connection): Conversation {
  const call = randomUUID();
  return {
    canTake: () => false,
    close: () => cancel(call),
    async generate({ request, feed }) {
      const messages = [...request.system, ...request.messages].map(({ role, parts }) => ({
        role,
        content: textOf(parts),
      }));
      feeds.set(call, feed);
      const { reason, usage } = await ask<Completion>('complete', { call, model: request.model, messages });
      if (!reason) throw new GatewayError('upstream', `${bridge.display} ended without a whole answer.`);
      feed.finish({
        reason: EARLY_ENDS[reason] ?? 'stop',
        usage: usage && { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens },
      });
    },
  };
}

async function start(cli: Cli): Promise<Server> {
  const { bridge, baseUrl, apiKey } = cli;
  const script = join(cli.folder, 'serve.py');
  await writeFile(script, SCRIPT);
  const env = {
    GATEWAY_OVERRIDES: JSON.stringify({ api_base: baseUrl, api_key: apiKey ?? (baseUrl && 'none') }),
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  };
  const child = cli.launch([script], env, await pythonOf(cli));
  const connection = connectScript(bridge, child);
  const { version, model } = await connection.ask<{ version: string; model?: string }>('describe');
  requireVersion(cli, version, OLDEST);
  if (!model && !baseUrl && !apiKey) throw signedOut(bridge, 'has no model and no key in its own settings');
  return {
    child,
    ping: () => connection.ask('ping'),
    async account() {
      if (model) await requireVendor(cli, connection, model);
      return {};
    },
    models: async () => (model ? [{ name: model, tools: false, images: false }] : []),
    async open(request: ChatRequest, dropped) {
      requireTextOnly(bridge, request, dropped);
      await requireVendor(cli, connection, request.model);
      return converse(bridge, connection);
    },
  };
}

export const aider: Driver = { conversationsPerProcess: 1000, abilities: [], start };
