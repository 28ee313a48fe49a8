import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { readInput } from '../body.ts';
import { discoveryView, examine } from '../doctor.ts';
import { hangUpSignal } from '../respond.ts';
import type { App, Services } from '../services.ts';

const connectInput = z.strictObject({ names: z.array(z.string()) });
const doctorInput = z.strictObject({ call: z.boolean().default(false) });

export function providerRoutes(app: App, services: Services): void {
  const { catalog, config } = services;

  app.get('/api/dashboard/discover', async (c) => c.json(await discoveryView(services)));

  app.post('/api/dashboard/providers', async (c) => {
    const { names } = await readInput(c, connectInput);
    const findings = await catalog.discover();
    const changes = names
      .filter((name) => !Object.hasOwn(config.current().providers, name))
      .map((name) => {
        const finding = findings.find((each) => each.name === name);
        if (finding?.found) return { path: ['providers', name], value: finding.entry };
        throw new GatewayError('not_found', `${name} was not found on this machine. ${finding?.detail ?? ''}`.trim());
      });
    await config.edit(changes);
    return c.json({ connected: names });
  });

  app.delete('/api/dashboard/providers/:name', async (c) => {
    const name = c.req.param('name');
    const { providers, defaultModel, clientModels } = config.current();
    if (!Object.hasOwn(providers, name)) throw new GatewayError('not_found', `No provider "${name}" is connected.`);
    const served = (model: string): boolean => model.startsWith(`${name}/`);
    await config.edit([
      { path: ['providers', name] },
      ...(served(defaultModel) ? [{ path: ['defaultModel'] }] : []),
      ...Object.entries(clientModels).flatMap(([client, model]) =>
        served(model) ? { path: ['clientModels', client] } : [],
      ),
    ]);
    return c.json({ disconnected: name });
  });

  app.post('/api/dashboard/doctor', async (c) => {
    const { call } = await readInput(c, doctorInput);
    return c.json(await examine(services, call ? { caller: c.get('caller'), signal: hangUpSignal(c) } : undefined));
  });
}
