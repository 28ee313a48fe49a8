import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ask, tool, useBridged, user } from '../bridges/support.ts';
import { doctorOn, plantProgram } from './support.ts';

/** Work IQ cannot run without Microsoft's sign-in, so this is not the real program. */
describe('the Microsoft 365 bridge over a stand-in for Work IQ', () => {
  const standIn = join(import.meta.dirname, 'work-iq.mjs');
  const gateway = useBridged({
    providers: (_, home) => ({ m365: { kind: 'm365', command: join(home, 'program') } }),
    prepare: (home) => plantProgram(home, `exec node '${standIn}' "$@"`),
  });
  const model = 'm365/copilot';
  const asked = async (messages: string | any[]) => {
    const { message } = await ask(gateway, model, messages);
    return { message, ...JSON.parse(message.content!) };
  };

  it('is labelled untested by doctor', async () => {
    const { ok, status } = await doctorOn(gateway, 'm365');
    assert.ok(ok);
    assert.match(status.warnings[0], /^Untested/);
  });

  it('sends a lone prompt as it is, and not as an argument', async () => {
    const { question, args } = await asked('--help; "Hi"');
    assert.deepEqual({ question, args }, { question: '--help; "Hi"', args: ['mcp'] });
  });

  it('sends a history as a transcript, and then continues that conversation', async () => {
    const history = [
      { role: 'system', content: 'Be brief.' },
      user('One?'),
      { role: 'assistant', content: 'Eins.' },
      user('Two?'),
    ];
    const first = await asked(history);
    const turns = history.map(({ role, content }) => ({ role, text: content }));
    assert.deepEqual([JSON.parse(first.question.split('\n')[1]), first.conversationId], [turns, undefined]);
    const second = await asked([...history, first.message, user('Three?')]);
    assert.deepEqual([second.question, second.conversationId], ['Three?', 'the-conversation']);
  });

  it('refuses tools', () => assert.rejects(ask(gateway, model, 'Hi', { tools: [tool('look')] }), { status: 400 }));

  it('leaves the licence and the sign-in to the user', async () => {
    await assert.rejects(ask(gateway, model, 'Fail: accept the EULA'), { status: 424, message: /workiq accept-eula/ });
    await assert.rejects(ask(gateway, model, 'Fail: AADSTS50076'), { status: 424, message: /workiq auth login/ });
  });
});
