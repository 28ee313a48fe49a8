import assert from 'node:assert/strict';
import { join } from 'node:path';
import { bridgeProviders } from '../../../src/bridges/index.ts';
import { bridgeSettings } from '../../../src/bridges/settings.ts';
import { folderForTest } from '../../support/fixture.ts';
import { bridgedForTest } from '../bridges/support.ts';
import { sealedEnv } from '../support/programs.ts';
import { doctorOn, plantProgram } from './support.ts';

describe('the further bridges', () => {
  it('are found on PATH, each with a notice that links to its terms', async () => {
    const home = await folderForTest();
    const host = { env: sealedEnv(home), dataDir: home, log() {}, storedKey: () => undefined, reportQuota() {} };
    const findings = await bridgeProviders(host, () => bridgeSettings.parse({})).discover();
    for (const [kind, installed] of Object.entries({ gemini: true, opencode: true, aider: false, m365: false })) {
      const { found, detail, display, notice } = findings.find(({ name }) => name === kind)!;
      assert.equal(found, installed, kind);
      assert.match(detail, installed ? /node_modules/ : /^Install it/);
      assert.match(notice!.termsUrl, /^https:/);
      assert.equal(display.includes('untested'), kind === 'm365');
    }
  });

  it('refuse an agent that is too old, and say how to update it', async () => {
    const reply = {
      jsonrpc: '2.0',
      id: 1,
      result: { protocolVersion: 1, agentInfo: { name: 'old', version: '1.2.0' } },
    };
    const gateway = await bridgedForTest({
      providers: (_, home) => ({ opencode: { kind: 'opencode', command: join(home, 'program') } }),
      prepare: (home) => plantProgram(home, `read _; echo '${JSON.stringify(reply)}'; read _`),
    });
    const { status } = await doctorOn(gateway, 'opencode');
    assert.equal(status.state, 'incompatible');
    assert.match(status.problem, /too old.*1\.2\.0.*npm install/);
  });
});
