import { readdir, stat } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GatewayError, messageOf } from '../core/errors.ts';
import type { Plugin } from './api.ts';
import { inTime } from './time-limit.ts';

export interface LoadedPlugin extends Plugin {
  readonly name: string;
}

const MODULE = /^[^._].*\.[cm]?js$/i;
const TYPESCRIPT = /^[^._].*(?<!\.d)\.[cm]?ts$/i;

/** Every module in the folders, in the order of the folders and then of the file names. */
export async function loadPlugins(folders: readonly string[], seconds: number): Promise<LoadedPlugin[]> {
  const plugins: LoadedPlugin[] = [];
  for (const folder of folders) {
    for (const name of await modulesIn(folder)) {
      const plugin = await inTime(seconds, () => load(join(folder, name))).catch((error: unknown) => {
        throw notLoaded(name, messageOf(error));
      });
      plugins.push({ name, ...plugin });
    }
  }
  return plugins;
}

function notLoaded(name: string, cause: string): GatewayError {
  return new GatewayError('unavailable', `The plugin ${name} did not load: ${cause}`);
}

async function modulesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) => {
    throw new GatewayError('unavailable', `Cannot read the plugin folder: ${messageOf(error)}`);
  });
  const modules = names.filter((name) => MODULE.test(name)).sort();
  // Passed over in silence, a policy would seem to be in force.
  const source = names.find(
    (name) => TYPESCRIPT.test(name) && !modules.some((built) => parse(built).name === parse(name).name),
  );
  if (source) throw notLoaded(source, 'Compile it to JavaScript, or start its name with "_".');
  return modules;
}

async function load(file: string): Promise<Plugin> {
  // Node keeps a module by its URL, so an edited file needs a new one.
  const module: Plugin & { readonly default?: Plugin } = await import(
    `${pathToFileURL(file)}?${(await stat(file)).mtimeMs}`
  );
  const plugin = module.default?.pre || module.default?.post ? module.default : module;
  const [pre, post] = [module.pre ?? plugin.pre, module.post ?? plugin.post];
  const hooks = [pre, post].filter((hook) => hook !== undefined);
  if (!hooks.length || hooks.some((hook) => typeof hook !== 'function'))
    throw new Error('It must export a function `pre` or `post`.');
  return { pre: pre?.bind(plugin), post: post?.bind(plugin), observeOnly: module.observeOnly ?? plugin.observeOnly };
}
