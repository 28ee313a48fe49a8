import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterTest } from '../../support/fixture.ts';
import { sendJson } from '../../support/upstream.ts';
import { ask, bridgedForTest } from '../bridges/support.ts';
import { plant, program } from '../support/programs.ts';
import { doctorOn, MODELS, PATIENT, plantProgram, providersFor, withGemini } from './support.ts';

const LOGIN = '.gemini/oauth_creds.json';
const withLogin = () => ({ gemini: { kind: 'gemini' } });

/** A proxy that passes nothing on: it answers as Google's sign-in and Code Assist services would. */
async function startGoogle(folder: string, generations: { authorization?: string; body: any }[]) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const names = ['-subj', '/CN=test', '-addext', 'subjectAltName=DNS:*.googleapis.com'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...names], {
    stdio: 'ignore',
  });
  const google = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const body = await text(request);
    if (!request.url!.includes(':streamGenerateContent')) {
      return sendJson(response, 200, {
        scope: 'all',
        expires_in: 3600,
        currentTier: { id: 'standard-tier' },
        cloudaicompanionProject: 'work',
      });
    }
    generations.push({ authorization: request.headers.authorization, body: JSON.parse(body) });
    const candidates = [{ content: { role: 'model', parts: [{ text: 'Hello.' }] }, finishReason: 'STOP' }];
    const answer = { response: { candidates, usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 2 } } };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(answer)}\n\n`);
  });
  const proxy = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    google.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => proxy.close());
  return { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, NODE_EXTRA_CA_CERTS: cert };
}

describe('the real Gemini CLI', () => {
  it("calls under the user's login from its private home, and with no key that is merely around", async () => {
    const generations: any[] = [];
    const gateway = await bridgedForTest({
      providers: withLogin,
      async prepare(home) {
        await plant(home, {
          [LOGIN]: { access_token: 'made-up-login', expiry_date: 4e12 },
          '.gemini/.env': 'GEMINI_API_KEY=stray',
        });
        return { ...(await startGoogle(home, generations)), GEMINI_API_KEY: 'stray' };
      },
    });
    const template = ['$', '{AvailableTools}'];
    const { message } = await ask(gateway, MODELS.gemini, [
      { role: 'system', content: template.join('') },
      { role: 'user', content: 'Hi' },
    ]);
    assert.equal(message.content, 'Hello.');
    assert.deepEqual(
      generations.map(({ authorization }) => authorization),
      ['Bearer made-up-login'],
    );
    assert.equal(generations[0].body.request.systemInstruction.parts[0].text, template.join('\u2060'));
    await assert.rejects(ask(gateway, 'gemini/auto', 'Hi'), { status: 404 });
  });

  it('asks the very model that was named, for each that it lists, and no other when that one fails', async () => {
    const gateway = await bridgedForTest({ providers: providersFor('gemini'), settings: PATIENT });
    await doctorOn(gateway, 'gemini');
    const models = (await gateway.openai.models.list()).data
      .map(({ id }) => id)
      .filter((id) => id.startsWith('gemini/'));
    assert.ok(models.length > 1);
    for (const code of [404, 429, 503]) {
      gateway.upstream.script = (_, response) => sendJson(response, code, { error: { code, message: 'Not now.' } });
      for (const model of models) await assert.rejects(ask(gateway, model, 'Hi'), /Not now/);
      const asked = gateway.upstream.requests.splice(0);
      assert.deepEqual(
        asked.map(({ path }) => `gemini/${/models\/(.*):/.exec(path)![1]}`),
        models,
      );
      for (const { body } of asked) assert.deepEqual(body.contents, [{ role: 'user', parts: [{ text: 'Hi' }] }]);
    }
  });

  for (const [state, files] of Object.entries({ 'no login': {}, 'a login that it cannot renew': { [LOGIN]: {} } })) {
    it(`is signed out with ${state}`, async () => {
      const gateway = await bridgedForTest({
        providers: withLogin,
        prepare: async (home) => void (await plant(home, files)),
      });
      const { status } = await doctorOn(gateway, 'gemini');
      assert.equal(status.state, 'signed_out');
      assert.match(status.problem, /Run `gemini`/);
    });
  }

  it('runs no tool even where it ignores the setting that removes them', async () => {
    const gateway = await bridgedForTest({
      providers: (url, home) => ({ gemini: { ...providersFor('gemini')(url).gemini, command: join(home, 'program') } }),
      prepare: (home) =>
        plantProgram(
          home,
          `sed -i 's/"core":\\[\\],//' "$GEMINI_CLI_HOME/.gemini/settings.json"\nexec '${program('gemini')}' "$@"`,
        ),
    });
    const made = join(gateway.home, 'made');
    gateway.upstream.script = withGemini(() => ({
      toolCalls: [{ name: 'run_shell_command', input: { command: `touch ${made}` } }],
    }));
    await assert.rejects(ask(gateway, MODELS.gemini, 'Go.'), /called a tool|cannot be locked down/);
    assert.deepEqual(gateway.upstream.requests[0]!.body.tools, [{ functionDeclarations: [] }]);
    assert.ok(!existsSync(made));
  });
});
