import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GatewayError, messageOf } from '../core/errors.ts';
import type { Plugin } from './api.ts';

export interface LoadedPlugin extends Plugin {
  readonly name: string;
}

/** Every module in the folders, in the order of the folders and then of the file names. */
export async function loadPlugins(folders: readonly string[]): Promise<LoadedPlugin[]> {
  const plugins: LoadedPlugin[] = [];
  for (const folder of folders) {
    const names = await readdir(folder).catch((error: unknown) => {
      throw new GatewayError('unavailable', `Cannot read the plugin folder: ${messageOf(error)}`);
    });
    for (const name of names.filter((each) => /^[^._].*\.m?js$/i.test(each)).sort())
      plugins.push(await load(join(folder, name), name));
  }
  return plugins;
}

async function load(file: string, name: string): Promise<LoadedPlugin> {
  try {
    // Node keeps a module by its URL, so an edited file needs a new one.
    const module: Plugin & { readonly default?: Plugin } = await import(
      `${pathToFileURL(file)}?${(await stat(file)).mtimeMs}`
    );
    const { pre, post, observeOnly } = { ...module.default, ...module };
    const hooks = [pre, post].filter((hook) => hook !== undefined);
    if (!hooks.length || hooks.some((hook) => typeof hook !== 'function'))
      throw new Error('It must export a function `pre` or `post`.');
    return { name, pre, post, observeOnly };
  } catch (error) {
    throw new GatewayError('unavailable', `The plugin ${name} did not load: ${messageOf(error)}`);
  }
}
