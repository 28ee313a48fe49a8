import { type Answer, answerEvents, createCollector } from '../core/answer.ts';
import { GatewayError, messageOf, validate } from '../core/errors.ts';
import type { AnswerPart, EventFilter, StreamEvent } from '../core/events.ts';
import type { Log } from '../core/provider.ts';
import { type ChatRequest, textOf } from '../core/request.ts';
import type { PostContext, PreContext } from './api.ts';
import { type LoadedPlugin, loadPlugins } from './load.ts';
import { checked, postResult, preResult, requestResult } from './results.ts';
import { folderPath, type PluginSettings } from './settings.ts';
import { inTime } from './time-limit.ts';

export interface Verdict {
  readonly request: ChatRequest;
  /** A hook refused the call or failed. */
  readonly error?: GatewayError;
  readonly answer?: { readonly plugin: string; readonly text: string };
}

export type AsyncEventFilter = (batch: readonly StreamEvent[]) => Promise<readonly StreamEvent[]>;

export interface Hooks {
  readonly names: readonly string[];
  pre(context: PreContext): Promise<Verdict>;
  /** `defend` sees an answer that a hook has changed. */
  post(context: Omit<PostContext, 'answer'>, defend: () => EventFilter): AsyncEventFilter | undefined;
}

/** Gives the hooks in force, or nothing while no folder is named. They are loaded again when the settings change. */
export function createPlugins(
  settings: () => PluginSettings,
  baseDir: string,
  log: Log,
): () => Promise<Hooks> | undefined {
  let loaded: { readonly from: PluginSettings; readonly hooks: Promise<Hooks> } | undefined;
  return () => {
    const from = settings();
    if (!from.dirs.length) return undefined;
    if (loaded?.from === from) return loaded.hooks;
    const hooks = loadPlugins(
      from.dirs.map((dir) => folderPath(dir, baseDir)),
      from.timeoutSeconds,
    ).then((plugins) => hooksOf(plugins, from.timeoutSeconds, log));
    loaded = { from, hooks };
    // Calls fail while a plugin is broken, since it may be a policy, and the next one tries again.
    hooks.catch(() => {
      loaded = undefined;
    });
    return hooks;
  };
}

function hooksOf(plugins: readonly LoadedPlugin[], seconds: number, log: Log): Hooks {
  async function pre(context: PreContext): Promise<Verdict> {
    let { request } = context;
    for (const { name, pre: hook } of plugins) {
      if (!hook) continue;
      try {
        const copy = structuredClone(request);
        const returned = await inTime(seconds, (signal) => hook({ ...context, request: copy, signal }), context.signal);
        const result = checked(preResult, returned);
        if (result.refuse !== undefined)
          return {
            request,
            error: new GatewayError('blocked', `The plugin ${name} refused this call: ${result.refuse}`),
          };
        if (result.answer !== undefined) return { request, answer: { plugin: name, text: result.answer } };
        // Copied again, since later stages count on it never changing and the hook may have kept it.
        request = structuredClone(result.request ?? copy) as ChatRequest;
        validate(requestResult, request);
      } catch (error) {
        return {
          request: context.request,
          error: new GatewayError('internal', `The plugin ${name} failed: ${messageOf(error)}`),
        };
      }
    }
    return { request };
  }

  const posts = plugins.filter((plugin) => plugin.post);
  const holds = posts.some(({ observeOnly }) => !observeOnly);

  async function changed(context: Omit<PostContext, 'answer'>, original: Answer): Promise<readonly AnswerPart[]> {
    let { parts } = original;
    for (const { name, post: hook, observeOnly } of posts) {
      const { reason: finishReason, usage } = original.finish;
      const copies = structuredClone({
        request: context.request,
        answer: { text: textOf(parts, ''), parts, finishReason, usage },
      });
      try {
        const returned = await inTime(seconds, (signal) => hook?.({ ...context, ...copies, signal }), context.signal);
        const result = observeOnly ? {} : checked(postResult, returned);
        parts = result.parts ?? (result.text === undefined ? parts : withText(parts, result.text));
      } catch (error) {
        log('warn', `The plugin ${name} failed after a call, whose answer went on without it: ${messageOf(error)}`);
      }
    }
    return parts;
  }

  function post(context: Omit<PostContext, 'answer'>, defend: () => EventFilter): AsyncEventFilter | undefined {
    if (!posts.length) return undefined;
    const collector = createCollector();
    return async (batch) => {
      collector.push(batch);
      if (batch.at(-1)?.type !== 'finish') return holds ? [] : batch;
      const answer = collector.answer();
      const parts = await changed(context, answer);
      if (!holds) return batch;
      return parts === answer.parts ? answerEvents(answer) : defend()(answerEvents({ ...answer, parts }));
    };
  }

  return { names: plugins.map(({ name }) => name), pre, post };
}

/** The text goes after the reasoning and before the tool calls, where vendors put theirs. */
function withText(parts: readonly AnswerPart[], text: string): AnswerPart[] {
  const others = parts.filter(({ type }) => type !== 'text');
  return others.toSpliced(others.findLastIndex(({ type }) => type === 'reasoning') + 1, 0, { type: 'text', text });
}
