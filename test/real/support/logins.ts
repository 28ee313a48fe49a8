import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sendJson } from '../../support/upstream.ts';
import type { BridgedOptions } from './bridges.ts';
import { plant, program, sealedEnv } from './programs.ts';

/** A whole second, two hours from now. */
export const RESETS_AT = (Math.round(Date.now() / 1000) + 7200) * 1000;

const claims = { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account', chatgpt_user_id: 'ann' };
const jwt = [{ alg: 'none' }, { email: 'ann@example.com', exp: 4e9, 'https://api.openai.com/auth': claims }, 'unsigned']
  .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  .join('.');

/** The share of each plan that the vendors say is used. */
export const plan = { percentUsed: 0 };

/** The made-up tokens. */
export const LOGINS = { claude: 'made-up-login', codex: jwt, copilot: 'gho_madeUpLogin' };

/** What the vendors' account services say, by path. */
function accounts(url: string): Record<string, unknown> {
  const window = {
    used_percent: plan.percentUsed,
    limit_window_seconds: 18_000,
    reset_after_seconds: 60,
    reset_at: RESETS_AT / 1000,
  };
  const premium = {
    entitlement: 300,
    remaining: 3 * (100 - plan.percentUsed),
    percent_remaining: 100 - plan.percentUsed,
    unlimited: false,
    overage_permitted: false,
  };
  const limits = { max_prompt_tokens: 64_000, max_context_window_tokens: 128_000, max_output_tokens: 16_000 };
  const capabilities = {
    type: 'chat',
    family: 'gpt-5-mini',
    limits,
    supports: { tool_calls: true, streaming: true, vision: true },
  };
  return {
    '/backend-api/wham/accounts/check': {
      accounts: [
        { id: 'account', workspace_backend_origin: 'https://127.0.0.1', account_routing_override: 'NO_CONSTRAINT' },
      ],
    },
    '/backend-api/wham/usage': {
      plan_type: 'plus',
      rate_limit: { allowed: true, limit_reached: false, primary_window: window },
    },
    '/copilot_internal/user': {
      login: 'ann',
      copilot_plan: 'individual',
      chat_enabled: true,
      endpoints: { api: url },
      quota_snapshots: { premium_interactions: { ...premium, timestamp_utc: new Date().toISOString() } },
    },
    '/models': {
      data: [
        {
          id: 'gpt-5-mini',
          name: 'GPT-5 mini',
          model_picker_enabled: true,
          policy: { state: 'enabled' },
          supported_endpoints: ['/chat/completions'],
          capabilities,
        },
      ],
    },
  };
}

/** Answers questions about accounts, and passes each POST on to the scripted upstream. It ends with the process. */
async function startAccounts(upstream: string) {
  const server = createServer((incoming, response) => {
    const { method, headers, url: path } = incoming;
    if (method === 'POST') {
      const passed = request(upstream + path, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      return void incoming.pipe(passed).on('error', () => response.destroy());
    }
    const body = accounts(url)[path!.split('?')[0]!];
    sendJson(response, body ? 200 : 404, body ?? {});
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return url;
}

/** Leaves in the home folder what each CLI's own sign-in would, with made-up tokens that only loopback sees. */
export async function signIn(home: string, upstream: string): Promise<undefined> {
  const url = await startAccounts(upstream);
  // Copilot keeps what it learns of an account in its cache, which only the unpacked program may share.
  const shared = join(sealedEnv(home).XDG_CACHE_HOME, 'copilot');
  const ann = { host: 'https://github.com', login: 'ann' };
  const scopes = ['user:inference', 'user:profile'];
  await plant(home, {
    '.claude/.credentials.json': {
      claudeAiOauth: {
        accessToken: LOGINS.claude,
        refreshToken: 'none',
        expiresAt: 4e12,
        scopes,
        subscriptionType: 'max',
      },
    },
    '.claude.json': { oauthAccount: { emailAddress: 'ann@example.com', accountUuid: 'ann', organizationUuid: 'home' } },
    '.codex/auth.json': {
      auth_mode: 'chatgpt',
      tokens: { id_token: jwt, access_token: jwt, refresh_token: 'none', account_id: 'account' },
      last_refresh: new Date().toISOString(),
    },
    '.codex/config.toml': `chatgpt_base_url = "${url}/backend-api"\n`,
    '.copilot/config.json': {
      copilotTokens: { 'https://github.com:ann': LOGINS.copilot },
      lastLoggedInUser: ann,
      loggedInUsers: [ann],
    },
    copilot: `#!/bin/sh
      export COPILOT_DEBUG_GITHUB_API_URL=${url} XDG_CACHE_HOME='${home}/.cache' COPILOT_PKG_CACHE_HOME='${shared}'
      exec '${program('copilot')}' "$@"\n`,
  });
  await chmod(join(home, 'copilot'), 0o755);
}

/** For `startBridged`: the three CLIs under those logins, with no key. */
export const SIGNED_IN = {
  prepare: signIn,
  providers: (url, home) => ({
    claude: { kind: 'claude', baseUrl: url },
    codex: { kind: 'codex', baseUrl: `${url}/v1` },
    copilot: { kind: 'copilot', command: join(home, 'copilot') },
  }),
} satisfies BridgedOptions;
