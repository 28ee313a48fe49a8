import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { GatewayError, messageOf } from '../../core/errors.ts';
import type { CallContext, Environment, Operation } from '../../core/provider.ts';
import type { Finding, ProviderHost } from '../factory.ts';
import { settingPath } from '../keys.ts';
import type { ProviderEntry } from '../settings.ts';
import type { Voice, VoiceProvider } from './contract.ts';
import { findProgram } from './programs.ts';

interface Installation {
  readonly program: string;
  /** Each model's file, by its name. */
  readonly models: ReadonlyMap<string, string>;
}

export interface Job extends Installation, Pick<CallContext, 'signal' | 'dropped'> {
  /** The file of the model that was asked for. */
  readonly model: string;
  readonly env: Environment;
}

type Schedule = <Result>(model: string, context: CallContext, work: (job: Job) => Promise<Result>) => Promise<Result>;

/** A program on this machine that runs once for each call. */
export interface Engine {
  readonly display: string;
  readonly command: string;
  readonly install: string;
  /** Captures the model's name. */
  readonly modelFile: RegExp;
  readonly getModel: string;
  readonly operation: Operation;
  /** The names that OpenAI's clients send. They stand for the first model. */
  readonly aliases: readonly string[];
  voice(schedule: Schedule): Voice;
}

const MAX_WAITING = 16;

async function locate(engine: Engine, entry: ProviderEntry, host: ProviderHost): Promise<Installation> {
  const command = entry.command ?? engine.command;
  const program = await findProgram(command, host.env);
  if (!program)
    throw new GatewayError('unavailable', `${command} was not found. ${engine.install}, or set \`command\`.`);
  const folder = settingPath(entry.modelsDir ?? 'models', host);
  const files = await readdir(folder).catch(() => []);
  const models = files.sort().flatMap((file) => {
    const name = engine.modelFile.exec(file)?.[1];
    return name && (entry.models?.includes(name) ?? true) ? [[name, join(folder, file)] as const] : [];
  });
  if (!models.length) throw new GatewayError('unavailable', `Put ${engine.getModel} into ${folder}.`);
  return { program, models: new Map(models) };
}

export function localVoice(engine: Engine, name: string, entry: ProviderEntry, host: ProviderHost): VoiceProvider {
  // Each run keeps every core busy.
  const queue = pLimit(1);

  const schedule: Schedule = async (wanted, { signal, dropped }, work) => {
    const installation = await locate(engine, entry, host);
    const [first] = installation.models.values();
    const model = installation.models.get(wanted) ?? (engine.aliases.includes(wanted) ? first : undefined);
    if (!model) throw new GatewayError('not_found', `${name} no longer has the model ${wanted}.`);
    if (queue.pendingCount >= MAX_WAITING) {
      throw new GatewayError('rate_limited', `${MAX_WAITING} calls are waiting for ${name}.`, { retryAfterMs: 5000 });
    }
    return queue(() => work({ ...installation, model, env: host.env, signal, dropped }));
  };

  return {
    name,
    display: engine.display,
    kind: entry.kind,
    location: entry.location ?? 'local',
    billing: 'free',
    chosen: true,
    async models() {
      const { models } = await locate(engine, entry, host);
      const operations = [engine.operation];
      return [...models.keys()].map((name, at) => ({ name, operations, aliases: at ? undefined : engine.aliases }));
    },
    status: () =>
      locate(engine, entry, host).then(
        () => ({ state: 'ready' }),
        (error) => ({ state: 'missing', problem: messageOf(error) }),
      ),
    ...engine.voice(schedule),
  };
}

export async function findEngine(engine: Engine, kind: string, host: ProviderHost): Promise<Finding> {
  const outcome = await locate(engine, { kind }, host).then(
    ({ program }) => ({ found: true, detail: program }),
    (error) => ({ found: false, detail: messageOf(error) }),
  );
  return { name: kind, display: engine.display, type: 'local', entry: { kind }, ...outcome };
}
