import assert from 'node:assert/strict';
import https from 'node:https';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import tls from 'node:tls';
import { companyNetwork, VENDOR } from '../providers/company-network.ts';
import { providerOf } from '../providers/support.ts';
import { afterTest } from '../support/fixture.ts';
import { installed } from './local-model-server.ts';

describe("the editor's own proxy and certificate patches", () => {
  it('apply to calls of a provider that was made before them', async () => {
    const editor = join(installed('CODE_SERVER', 'editor'), 'share/code-server/lib/vscode/');
    const { createHttpPatch, createProxyResolver, createTlsPatch } = createRequire(editor)('@vscode/proxy-agent');
    const { proxyUrl, asked, cert } = await companyNetwork();
    const provider = providerOf({ kind: 'openai', baseUrl: `https://${VENDOR}/v1` });

    const ignore = () => {};
    const settings = {
      log: { trace: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore },
      getLogLevel: () => Number.POSITIVE_INFINITY,
      env: {},
      getProxyURL: () => proxyUrl,
      getProxySupport: () => 'override',
      addCertificatesV1: () => true,
      addCertificatesV2: () => false,
      loadSystemCertificatesFromNode: () => false,
      loadAdditionalCertificates: async () => [cert],
    };
    // The editor's resolver sets a ten-minute timer, which would hold this process open.
    const { setTimeout } = globalThis;
    afterTest(() => Object.assign(globalThis, { setTimeout }));
    Object.assign(globalThis, { setTimeout: (...args: Parameters<typeof setTimeout>) => setTimeout(...args).unref() });
    const { resolveProxyWithRequest } = createProxyResolver(settings);
    const [{ get, request }, { connect, createSecureContext }] = [https, tls];
    afterTest(() => [Object.assign(https, { get, request }), Object.assign(tls, { connect, createSecureContext })]);
    Object.assign(https, createHttpPatch(settings, { ...https }, resolveProxyWithRequest));
    Object.assign(tls, createTlsPatch(settings, { ...tls }));

    assert.deepEqual(
      (await provider.models()).map(({ name }) => name),
      ['large'],
    );
    assert.deepEqual(asked, [[`${VENDOR}:443`, undefined]]);
  });
});
