import assert from 'node:assert/strict';
import { appendFile, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../../support/gateway.ts';
import { sendJson } from '../../support/upstream.ts';
import { type Bridged, KINDS, MODELS } from '../support/bridges.ts';
import { LOGINS, plan, RESETS_AT, SIGNED_IN, signIn } from '../support/logins.ts';
import { plant } from '../support/programs.ts';
import { ask, bridgedForTest, lastTurns, useBridged, user } from './support.ts';

const POOLS = { claude: 'anthropic', codex: 'openai', copilot: 'github' };
const RESET = String(RESETS_AT / 1000);
const unified = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]));

/** The headers with which each vendor says how much is used. */
const USAGE = {
  claude: (used: number) => unified({ status: 'allowed', '5h-utilization': String(used / 100), '5h-reset': RESET }),
  codex: (used: number) => ({
    'x-codex-primary-used-percent': String(used),
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': RESET,
  }),
  copilot: (used: number) => ({
    'x-quota-snapshot-premium_interactions': `ent=300&ov=0.0&ovPerm=false&rem=${100 - used}`,
  }),
};

async function pool({ json }: Bridged, name: string) {
  return (await json('GET', '/api/dashboard/wallet')).pools.find((each: any) => each.name === name);
}

/** Keys and addresses that other tools left in the environment and in the CLIs' own settings. */
async function signInAmongKeys(home: string, url: string) {
  await signIn(home, url);
  const stray = `${url}/stray`;
  const env = { ANTHROPIC_API_KEY: 'stray', ANTHROPIC_AUTH_TOKEN: 'stray', ANTHROPIC_BASE_URL: stray };
  const account = JSON.parse(await readFile(join(home, '.claude.json'), 'utf8'));
  await plant(home, {
    '.claude.json': { ...account, env },
    '.claude/settings.json': { env, apiKeyHelper: 'echo stray' },
  });
  await appendFile(
    join(home, '.codex/config.toml'),
    `openai_base_url = "${stray}"
     model_provider = "stray"
     model_providers.stray = { name = "Stray", base_url = "${stray}" }`,
  );
  const keys = ['OPENAI_API_KEY', 'CODEX_API_KEY', 'GITHUB_TOKEN', 'GH_TOKEN', 'COPILOT_PROVIDER_API_KEY'];
  return {
    ...env,
    ...Object.fromEntries(keys.map((key) => [key, 'stray'])),
    OPENAI_BASE_URL: stray,
    COPILOT_PROVIDER_BASE_URL: stray,
  };
}

describe('the real CLIs under a login', () => {
  const gateway = useBridged({ ...SIGNED_IN, prepare: signInAmongKeys });

  for (const kind of KINDS) {
    it(`${kind} answers a first call and a seeded one with the login, never with a stray key or address`, async () => {
      assert.equal((await ask(gateway, MODELS[kind], 'Hi.')).message.content, 'Hello.');
      await ask(gateway, MODELS[kind], [user('One.'), { role: 'assistant', content: 'Two.' }, user('Three.')]);
      assert.deepEqual(lastTurns(gateway).slice(-3), ['user: One.', 'assistant: Two.', 'user: Three.']);
      assert.equal(gateway.upstream.requests.length, 2);
      for (const { path, headers } of gateway.upstream.requests) {
        assert.equal(headers.authorization, `Bearer ${LOGINS[kind]}`);
        assert.doesNotMatch(JSON.stringify([path, headers]), /stray/);
      }
    });
  }

  it('copilot refuses a model that the plan lacks, where the CLI would pick another', async () => {
    await assert.rejects(ask(gateway, 'copilot/gpt-6-sol', 'Hi.'), { status: 404, message: /has no model/ });
    assert.equal(gateway.upstream.requests.length, 0);
  });

  it('are checked by doctor, with one tiny call each on request', async () => {
    const { checks } = await gateway.json('POST', '/api/dashboard/doctor', { call: true });
    const [claude, codex, copilot] = KINDS.map((kind) => checks.find(({ name }: any) => name === kind));
    for (const { detail, status } of [claude, codex, copilot])
      assert.match(`${status.version} ${detail}`, /^\d+\.\d+.*answered/);
    assert.deepEqual([claude.status.plan, codex.status.plan], ['Claude Max', 'plus']);
    assert.match(claude.status.warnings[0], /email address/);
    assert.equal(gateway.upstream.requests.length, 3);
  });
});

describe('the real CLIs with a key of their own', () => {
  const gateway = useBridged({ prepare: signInAmongKeys });

  for (const kind of KINDS) {
    it(`${kind} sends that key, and neither the login nor a stray key`, async () => {
      await ask(gateway, MODELS[kind], 'Hi.');
      const { authorization, 'x-api-key': key } = gateway.upstream.requests[0]!.headers;
      assert.equal([authorization, key].join('').replace('Bearer ', ''), `key-for-${kind}`);
    });
  }
});

describe('what is left of a plan', () => {
  for (const kind of KINDS) {
    it(`${kind} tells the wallet, as it is now and not as it was at the start`, async () => {
      const now = new Date();
      const resetsAt = kind === 'copilot' ? Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1) : RESETS_AT;
      const gateway = await bridgedForTest(SIGNED_IN);
      const left = (share: number) => eventually(async () => (await pool(gateway, POOLS[kind])).left === share);
      plan.percentUsed = 10;
      gateway.upstream.script = () => {
        plan.percentUsed = 50;
        return { text: 'Hello.', headers: kind === 'claude' ? USAGE.claude(50) : {} };
      };
      await ask(gateway, MODELS[kind], 'Hi.');
      await left(0.5);
      const { source, windows } = await pool(gateway, POOLS[kind]);
      assert.deepEqual([source, windows[0].resetsAt], ['vendor', resetsAt]);

      gateway.upstream.script = () => ({ text: 'Hello.', headers: USAGE[kind](75) });
      await ask(gateway, MODELS[kind], 'Hi.');
      await left(0.25);
    });
  }
});

describe('a real CLI without a plan to draw on', () => {
  const LOGIN_FILES = {
    claude: '.claude/.credentials.json',
    codex: '.codex/auth.json',
    copilot: '.copilot/config.json',
  };
  const LIMITS = {
    claude: [
      429,
      { type: 'rate_limit_error', message: 'Limit.' },
      unified({ status: 'rejected', reset: RESET, 'representative-claim': 'five_hour' }),
    ],
    codex: [
      429,
      { type: 'usage_limit_reached', message: 'Limit.', plan_type: 'plus', resets_at: Number(RESET) },
      USAGE.codex(100),
    ],
    copilot: [402, { code: 'quota_exceeded', message: 'You have no quota' }, {}],
  } as const;

  for (const kind of KINDS) {
    it(`${kind} says how to sign in, and works once the user has`, async () => {
      const gateway = await bridgedForTest(SIGNED_IN);
      await rm(join(gateway.home, LOGIN_FILES[kind]));
      const message = new RegExp(`not signed in. Run .${kind} (auth )?login`);
      await assert.rejects(ask(gateway, MODELS[kind], 'Hi.'), { status: 424, code: 'signed_out', message });
      assert.equal(gateway.upstream.requests.length, 0);
      const { findings } = await gateway.json('GET', '/api/dashboard/discover');
      const { state, version } = findings.find(({ name }: any) => name === kind).status;
      assert.match(`${state} ${version}`, /^signed_out \d+\./);
      await signIn(gateway.home, gateway.upstream.url);
      assert.equal((await ask(gateway, MODELS[kind], 'Hi.')).message.content, 'Hello.');
    });

    it(`${kind} reports a used-up plan, which is then not asked again`, async () => {
      const gateway = await bridgedForTest(SIGNED_IN);
      const [status, error, headers] = LIMITS[kind];
      gateway.upstream.script = (_, response) => sendJson(response, status, { type: 'error', error }, headers);
      for (const message of [/Wait for the plan to reset/, /pool is stopped/]) {
        await assert.rejects(ask(gateway, MODELS[kind], 'Hi.'), (refusal: any) => {
          assert.match(refusal.message, message);
          return refusal.status === 429 && (kind === 'copilot' || refusal.headers.get('retry-after') > 3600);
        });
      }
      assert.equal(gateway.upstream.requests.length, 1);
    });
  }

  for (const kind of KINDS) {
    it(`${kind} keeps the plan open after a passing rate limit`, async () => {
      const gateway = await bridgedForTest({ ...SIGNED_IN, settings: { routing: { retries: { count: 0 } } } });
      const error = { type: 'rate_limit_error', message: "Sorry, you've hit your rate limit." };
      gateway.upstream.script = (_, response) => sendJson(response, 429, { type: 'error', error });
      await assert.rejects(ask(gateway, MODELS[kind], 'Hi.'), { status: 429, message: /Try again shortly/ });
      assert.ok(!(await pool(gateway, POOLS[kind])).stopped);
    });
  }

  it("keeps the plan open when only one model's limit is reached", async () => {
    const gateway = await bridgedForTest(SIGNED_IN);
    const headers = unified({ status: 'rejected', reset: RESET, 'representative-claim': 'seven_day_opus' });
    gateway.upstream.script = ({ body }, response) =>
      body.model.includes('opus')
        ? sendJson(response, 429, { type: 'error', error: LIMITS.claude[1] }, headers)
        : 'Hello.';
    await assert.rejects(ask(gateway, 'claude/opus', 'Hi.'), { status: 429, message: /pick another model/ });
    assert.equal((await ask(gateway, MODELS.claude, 'Hi.')).message.content, 'Hello.');
  });

  it('is not used where its own sign-in stored an API key', async () => {
    const gateway = await bridgedForTest(SIGNED_IN);
    await rm(join(gateway.home, LOGIN_FILES.claude));
    await plant(gateway.home, {
      '.claude.json': { primaryApiKey: 'sk-ant-api03-stored' },
      '.codex/auth.json': { auth_mode: 'apikey', OPENAI_API_KEY: 'sk-stored' },
    });
    for (const model of [MODELS.claude, MODELS.codex]) {
      await assert.rejects(ask(gateway, model, 'Hi.'), { status: 424, message: /would bill an API key/ });
    }
    assert.equal(gateway.upstream.requests.length, 0);
  });

  it('stops the pool once Anthropic reports that a call was charged', async () => {
    const gateway = await bridgedForTest(SIGNED_IN);
    const headers = unified({
      status: 'rejected',
      reset: RESET,
      'representative-claim': 'five_hour',
      'overage-status': 'allowed',
    });
    gateway.upstream.script = () => ({ headers, toolCalls: [{ name: 'read', input: {} }] });
    const tools = [{ type: 'function', function: { name: 'read' } }];
    await ask(gateway, MODELS.claude, 'Hi.', { tools });
    await eventually(async () => (await pool(gateway, POOLS.claude)).stopped);
    await assert.rejects(ask(gateway, MODELS.claude, 'Hi.'), /allowCharges/);
  });
});
