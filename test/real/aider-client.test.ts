import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { folderForTest, gatewayForTest, vendorForTest } from '../support/fixture.ts';
import { aiderPath, QUIET_AIDER, runCommand } from './agents/support.ts';
import { AFTER, BEFORE } from './support/clients.ts';
import { plant, sealedEnv } from './support/programs.ts';

const EDIT = `greeting.js\n\`\`\`js\n<<<<<<< SEARCH\n${BEFORE}=======\n${AFTER}>>>>>>> REPLACE\n\`\`\`\n`;

describe("the real Aider as a client on another vendor's API", () => {
  it('applies an edit block that arrives in small pieces from an upstream of the kind anthropic', async () => {
    const { upstream, work } = await vendorForTest(() => ({ text: EDIT.match(/.{1,7}/gs)! }));
    const { gateway } = await gatewayForTest({
      providers: { work: { ...work, kind: 'anthropic', baseUrl: upstream.url } },
    });
    const [{ token }, home] = await Promise.all([gateway.connect('aider'), folderForTest()]);
    await plant(home, { 'greeting.js': BEFORE });

    const task = ['--model', 'openai/large', '--edit-format', 'diff', '--yes-always', '--message', 'Fix the typo.'];
    const env = { OPENAI_API_BASE: `${gateway.url}/v1`, OPENAI_API_KEY: token, LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
    const { stdout } = await runCommand([aiderPath(), ...QUIET_AIDER, ...task, 'greeting.js'], home, {
      ...sealedEnv(home),
      ...env,
    });

    assert.equal(await readFile(join(home, 'greeting.js'), 'utf8'), AFTER, stdout);
    assert.deepEqual(
      upstream.requests.map(({ path }) => path),
      ['/v1/messages'],
    );
    assert.match(upstream.requests[0]!.raw, /Helo/);
  });
});
