import assert from 'node:assert/strict';
import { ask, bridgedForTest } from '../bridges/support.ts';
import { plant } from '../support/programs.ts';
import { aiderPath, doctorOn } from './support.ts';

const providers = () => ({ aider: { kind: 'aider', command: aiderPath() } });

describe('the real Aider under its own settings', () => {
  it('offers the model that they name, and neither loops back nor borrows a key', async () => {
    const gateway = await bridgedForTest({
      providers,
      async prepare(home, url) {
        const settings = { model: 'anthropic/claude-sonnet-4-5', 'api-key': ['anthropic=made-up', 'openai=made-up'] };
        await plant(home, { '.aider.conf.yml': { ...settings, 'openai-api-base': `${url}/v1` } });
        return { DEEPSEEK_API_KEY: 'stray' };
      },
    });
    assert.ok((await doctorOn(gateway, 'aider')).ok);
    const ids = (await gateway.openai.models.list()).data.map(({ id }) => id);
    assert.ok(ids.includes('aider/anthropic/claude-sonnet-4-5'));
    await assert.rejects(ask(gateway, 'aider/openai/large', 'Hi'), { status: 400, message: /may be this gateway/ });
    await assert.rejects(ask(gateway, 'aider/github_copilot/gpt-4o', 'Hi'), {
      status: 400,
      message: /bridge of its own/,
    });
    await assert.rejects(ask(gateway, 'aider/deepseek/deepseek-chat', 'Hi'), {
      status: 424,
      message: /no DEEPSEEK_API_KEY/,
    });
    assert.deepEqual(gateway.upstream.requests, []);
  });

  it('is signed out with none', async () => {
    const { status } = await doctorOn(await bridgedForTest({ providers }), 'aider');
    assert.equal(status.state, 'signed_out');
    assert.match(status.problem, /\.aider\.conf\.yml/);
  });
});
