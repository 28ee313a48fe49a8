import * as z from 'zod';
import { exportPreset, presetChanges, previewPreset } from '../../config/preset.ts';
import { readInput } from '../body.ts';
import type { App, Services } from '../services.ts';

const presetInput = z.strictObject({ text: z.string(), folder: z.string().optional() });

export function presetRoutes(app: App, { config }: Services): void {
  app.get('/api/dashboard/preset/export', (c) =>
    c.body(exportPreset(config), 200, { 'content-type': 'application/yaml' }),
  );

  app.post('/api/dashboard/preset/preview', async (c) =>
    c.json(previewPreset(config, await readInput(c, presetInput))),
  );

  app.post('/api/dashboard/preset/apply', async (c) => {
    const preset = await readInput(c, presetInput);
    const preview = previewPreset(config, preset);
    await config.edit(presetChanges(config, preset));
    return c.json(preview);
  });
}
