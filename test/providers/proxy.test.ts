import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { companyNetwork, VENDOR } from './company-network.ts';
import { vendor } from './support.ts';

/** In a process of its own, since Node reads its certificates once, at the start. */
async function listModels(env: Record<string, string>, ...baseUrls: string[]) {
  const script = `
    import { httpProvider } from './src/providers/http-provider.ts';
    for (const baseUrl of process.argv.slice(1)) {
      const provider = httpProvider('work', { kind: 'openai', baseUrl }, true, { env: {}, storedKey() {} });
      console.log(await provider.models().then(([model]) => model.name, (error) => error.message));
    }`;
  const args = ['--import=tsx/esm', '--input-type=module', '--eval', script, ...baseUrls];
  return (await promisify(execFile)(process.execPath, args, { env })).stdout.trim().split('\n');
}

describe("the environment's proxy", () => {
  it('carries HTTP and HTTPS, with its credentials and certificate, but never loopback', async () => {
    const { proxyUrl, asked, certFile } = await companyNetwork();
    const local = await vendor(() => ({ data: [{ id: 'local' }] }));
    const proxy = proxyUrl.replace('//', '//me:pass@');
    const env = { HTTP_PROXY: proxy, https_proxy: proxy, NODE_EXTRA_CA_CERTS: certFile };
    assert.deepEqual(await listModels(env, `http://${VENDOR}/v1`, `https://${VENDOR}/v1`, local.url), [
      'large',
      'large',
      'local',
    ]);
    const credentials = `Basic ${btoa('me:pass')}`;
    assert.deepEqual(asked, [
      [`http://${VENDOR}/v1/models`, credentials],
      [`${VENDOR}:443`, credentials],
    ]);
  });

  it('is passed over for a host in NO_PROXY', async () => {
    const { proxyUrl } = await companyNetwork();
    // The same server of this test, under an address that does not count as loopback.
    const url = (await vendor(() => ({ data: [{ id: 'direct' }] }))).url.replace('127.0.0.1', '0.0.0.0');
    assert.deepEqual(await listModels({ HTTP_PROXY: proxyUrl, NO_PROXY: VENDOR }, url), ['large']);
    assert.deepEqual(await listModels({ HTTP_PROXY: proxyUrl, NO_PROXY: `${VENDOR}, 0.0.0.0` }, url), ['direct']);
  });

  it('does not trust an unknown certificate, and says what to do', async () => {
    const { proxyUrl } = await companyNetwork();
    const [message] = await listModels({ HTTPS_PROXY: proxyUrl }, `https://${VENDOR}/v1`);
    assert.match(message!, /self-signed certificate.*NODE_EXTRA_CA_CERTS/);
  });
});
