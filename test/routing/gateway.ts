/** Whole gateways in front of several scripted vendors. */

import { ask as askAtZero } from '../savings/support.ts';
import { afterTest, vendorForTest } from '../support/fixture.ts';
import { startTestGateway, type TestGatewayOptions } from '../support/gateway.ts';
import { type Script, sendJson, type Upstream } from '../support/upstream.ts';

export const refusing =
  (status: number, message = 'No.', headers = {}, fields = {}): Script =>
  (_, response) =>
    sendJson(response, status, { error: { message, ...fields } }, headers);

/** Follows each script once, and then answers well. */
export const inTurn =
  (...scripts: Script[]): Script =>
  (request, response) =>
    (scripts.shift() ?? (() => 'Hello.'))(request, response);

/** A call that the cache leaves alone. */
export const ask = (client: Parameters<typeof askAtZero>[0], model: string, fields: object = {}, headers = {}) =>
  askAtZero(client, 'Hello', { model, temperature: undefined, ...fields }, headers);

/** Each provider has a vendor of its own and, unless its entry says otherwise, the one model `m`. */
export async function gatewayWith<Name extends string>(
  entries: Record<Name, object>,
  settings: any = {},
  options?: TestGatewayOptions,
) {
  const vendors = {} as Record<Name, Upstream>;
  const providers: Record<string, object> = {};
  for (const name of Object.keys(entries) as Name[]) {
    const { upstream, work } = await vendorForTest();
    vendors[name] = upstream;
    providers[name] = { ...work, models: ['m'], ...entries[name] };
  }
  const routing = { retries: { count: 0 }, ...settings.routing };
  const gateway = await startTestGateway({ ...settings, providers, routing }, options);
  afterTest(gateway.close);
  const recordOf = ({ id }: { id: string | null }) => gateway.json('GET', `/api/dashboard/calls/${id}`);
  return { gateway, recordOf, ...vendors };
}

export const priced = (dollars: number) => ({ overrides: { '*': { price: { input: dollars, output: dollars } } } });
