import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';

export const pluginSettings = z
  .strictObject({
    dirs: z.array(z.string().min(1)).default([]).meta({
      description:
        'Folders of plugins, which run with your rights. Relative to the folder of this file or, in the variable, to the working folder.',
      folders: true,
      env: 'PLUGINS_DIR',
    }),
    timeoutSeconds: z
      .number()
      .positive()
      .max(600)
      .default(5)
      .meta({ description: 'The time limit of one hook, and of loading one plugin.' }),
  })
  .prefault({});

export type PluginSettings = z.output<typeof pluginSettings>;

export function folderPath(written: string, from: string): string {
  return resolve(from, written.replace(/^~(?=[\\/])/, homedir));
}
