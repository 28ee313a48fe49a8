import * as z from 'zod';

export const pluginSettings = z
  .strictObject({
    dirs: z.array(z.string().min(1)).default([]).meta({
      description: 'Folders of plugins, which run with your rights. Relative to the folder of this file.',
      env: 'PLUGINS_DIR',
    }),
    timeoutSeconds: z.number().positive().max(600).default(5).meta({ description: 'The time limit of one hook.' }),
  })
  .prefault({});

export type PluginSettings = z.output<typeof pluginSettings>;
