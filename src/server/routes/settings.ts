import * as z from 'zod';
import type { Settings } from '../../config/schema.ts';
import { databaseOf, withoutSecrets } from '../../config/shape.ts';
import { GatewayError } from '../../core/errors.ts';
import { promptRequest } from '../../core/request.ts';
import type { SettingsView } from '../api.ts';
import { readInput } from '../body.ts';
import type { App, Services } from '../services.ts';

const changesInput = z.strictObject({
  changes: z.array(z.strictObject({ path: z.array(z.string()).min(1).max(8), value: z.unknown().optional() })),
});
const defaultModelInput = z.strictObject({ model: z.string().min(1).nullable(), client: z.string().min(1).optional() });

export function settingsRoutes(app: App, { config, routing }: Services): void {
  const view = (): SettingsView => ({
    file: config.file,
    problem: config.problem(),
    database: databaseOf(config.current().storage.databaseUrl),
    settings: withoutSecrets(config.current()) as Settings,
  });

  app.get('/api/dashboard/settings', (c) => c.json(view()));

  app.patch('/api/dashboard/settings', async (c) => {
    await config.edit((await readInput(c, changesInput)).changes);
    return c.json(view());
  });

  app.put('/api/dashboard/default-model', async (c) => {
    const { model, client } = await readInput(c, defaultModelInput);
    if (model === 'default')
      throw new GatewayError('invalid_request', 'model: the default cannot be "default".', { param: 'model' });
    if (model && model !== 'auto') {
      // Routing an empty call turns a misspelt name into the usual 404.
      await routing.router.route({
        request: promptRequest(model, ''),
        caller: c.get('caller'),
        task: 'chat',
        operation: 'chat',
      });
    }
    await config.edit([{ path: client ? ['clientModels', client] : ['defaultModel'], value: model }]);
    return c.json(view());
  });
}
