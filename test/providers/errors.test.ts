import assert from 'node:assert/strict';
import { once } from 'node:events';
import { sendJson } from '../support/upstream.ts';
import { ask, contextOf, failureOf, type Handler, providerOf, usualAnswer, vendor } from './support.ts';

const KEY = 'key-0123456789';

const REFUSALS = [
  ['OpenAI', 401, { error: { message: `Incorrect API key provided: ${KEY}.` } }, 'signed_out', /provided: \[key\]/],
  ['OpenAI', 429, { error: { message: 'Check your plan.', code: 'insufficient_quota' } }, 'quota_exhausted', /plan/],
  [
    'Anthropic',
    529,
    { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    'unavailable',
    /^Overloaded$/,
  ],
  [
    'Google',
    400,
    [{ error: { code: 400, message: 'Please pass a valid API key' } }],
    'signed_out',
    /rejected the key in providers\.work\.apiKey/,
  ],
  [
    'xAI',
    400,
    { code: 'Client specified an invalid argument', error: 'Incorrect API key provided' },
    'signed_out',
    /rejected/,
  ],
  ['NVIDIA', 403, { status: 403, title: 'Forbidden', detail: 'Authorization failed' }, 'signed_out', /rejected/],
  [
    'Cloudflare',
    401,
    { success: false, errors: [{ code: 10000, message: 'Authentication error' }] },
    'signed_out',
    /Authentication error/,
  ],
  [
    'Mistral',
    422,
    { object: 'error', message: { detail: [{ msg: 'Extra inputs are not permitted' }] } },
    'invalid_request',
    /Extra inputs/,
  ],
  ['Cerebras', 400, { message: 'Too long.', code: 'context_length_exceeded' }, 'context_overflow', /Too long/],
  ['DeepSeek', 402, { error: { message: 'Insufficient Balance' } }, 'payment_required', /Insufficient Balance/],
  ['Replicate', 404, { title: 'Not found', detail: 'No such model.' }, 'not_found', /^No such model\.$/],
] as const;

describe("a vendor's failures", () => {
  const at = (baseUrl: string) => providerOf({ kind: 'openai', baseUrl, apiKey: KEY });
  const failureAt = async (handler: Handler) => failureOf(ask(at((await vendor(handler)).url)));

  for (const [name, status, body, kind, message] of REFUSALS) {
    it(`reads ${name}'s ${status} as ${kind}`, async () => {
      const error = await failureAt((_, response) => sendJson(response, status, body));
      assert.equal(error.kind, kind);
      assert.match(error.message, message);
    });
  }

  it('reads the wait in each of its forms', async () => {
    const waitOf = async (headers: object, details: object[] = []) => {
      const body = { error: { message: 'Slow down.', details } };
      return (await failureAt((_, response) => sendJson(response, 429, body, headers))).facts.retryAfterMs;
    };
    assert.equal(await waitOf({ 'retry-after': '7' }), 7000);
    assert.equal(await waitOf({ 'retry-after': '1', 'retry-after-ms': '250.5' }), 251);
    assert.equal(await waitOf({}, [{ retryDelay: '34.5s' }]), 34_500);
    assert.equal(await waitOf({ 'retry-after': new Date(0).toUTCString() }), 0);
    assert.equal(await waitOf({ 'retry-after': 'soon' }), undefined);
    const hour = await waitOf({ 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() });
    assert.ok(hour > 3_500_000 && hour <= 3_600_000, String(hour));
  });

  it('does not take the key along a redirect', async () => {
    const other = await vendor();
    const error = await failureAt((_, response) => sendJson(response, 307, {}, { location: `${other.url}/v1?key=x` }));
    assert.equal(error.message, `work redirects to ${other.url}/v1. If you trust it, change baseUrl.`);
    assert.equal(other.requests.length, 0);
  });

  it('names a server that is down', async () => {
    const { url, server } = await vendor();
    await once(server.close(), 'close');
    const error = await failureOf(ask(at(url)));
    assert.equal(error.kind, 'unavailable');
    assert.match(error.message, new RegExp(`^work cannot be reached at ${url}: .*ECONNREFUSED`));
  });

  it('fails an answer that is cut off', async () => {
    const error = await failureAt((_, response) => void response.write('{"choices":', () => response.destroy()));
    assert.equal(error.message, 'work closed the connection before its answer was complete.');
  });

  it('hangs up when the call is cancelled', async () => {
    const controller = new AbortController();
    let closed: Promise<unknown> | undefined;
    const { url } = await vendor((_, response) => {
      closed = once(response, 'close');
      controller.abort();
    });
    assert.equal((await failureOf(ask(at(url), {}, contextOf(controller.signal)))).kind, 'cancelled');
    await closed;
  });

  it('keeps its connection, and sends again if the server had dropped it', async () => {
    const { url, server, requests } = await vendor((request, response) =>
      requests.length === 3 ? void response.destroy() : usualAnswer(request),
    );
    let connections = 0;
    server.on('connection', () => connections++);
    const provider = at(url);
    for (const expected of [1, 1, 2]) {
      assert.equal((await ask(provider)).text, 'Hello.');
      assert.equal(connections, expected);
    }
  });

  it('takes a whole answer where it asked for a stream', async () => {
    assert.equal((await ask(at((await vendor()).url), { stream: true })).text, 'Hello.');
  });
});
