/** Set-up that is undone after each test, whatever the test's outcome. */
import { rm } from 'node:fs/promises';
import { scratchDir, startTestGateway, type TestGatewayOptions } from './gateway.ts';
import { type Script, startUpstream } from './upstream.ts';

const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function afterTest(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

export async function folderForTest() {
  const folder = await scratchDir();
  afterTest(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export const PROVIDER_KEY = 'key-of-the-work-provider';

/** A scripted vendor, and the settings that connect it as `work` with the models `large` and `small`. */
export async function vendorForTest(script?: Script) {
  const upstream = await startUpstream(script);
  afterTest(upstream.close);
  const work = { kind: 'openai', baseUrl: `${upstream.url}/v1`, apiKey: PROVIDER_KEY, models: ['large', 'small'] };
  return { upstream, work };
}

/** A whole gateway in front of that vendor. It retries nothing, so that each failure is one request. */
export async function gatewayForTest(settings: any = {}, script?: Script, options?: TestGatewayOptions) {
  const { upstream, work } = await vendorForTest(script);
  const gateway = await startTestGateway(
    {
      ...settings,
      providers: { work, ...settings.providers },
      routing: { retries: { count: 0 }, ...settings.routing },
    },
    options,
  );
  afterTest(gateway.close);
  return { gateway, upstream };
}

export const chat = (content: string, model = 'work/large') => ({
  model,
  messages: [{ role: 'user' as const, content }],
});
