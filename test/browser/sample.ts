import type { CallRecord } from '../../src/core/call.ts';
import { promptRequest } from '../../src/core/request.ts';
import { call, DAY } from '../store/support.ts';
import type { Scene, Setup } from './support.ts';

const HOUR = DAY / 24;
const PROMPTS = [
  'Why does the login test fail only in CI?',
  'Add pagination to the orders endpoint',
  'Summarise the changes since the last release',
  'Rename UserStore to Accounts across the repository',
  'Write a migration that adds an index on created_at',
  'Translate the onboarding mail into German',
  'Explain this stack trace',
];
/** Name, US dollars for a million tokens, and one call in how many fails. */
const MODELS = [
  ['work/gpt-5', 10, 40],
  ['work/gpt-5-mini', 2, 11],
  ['codex-bridge/gpt-5-codex', 8, 23],
  ['lab/qwen3-coder', 0.4, 5],
] as const;
const FACTS = [
  ['The project', 'is written in', 'TypeScript'],
  ['The project', 'is tested with', 'mocha'],
  ['The project', 'stores data in', 'PostgreSQL'],
  ['PostgreSQL', 'has version', '17'],
  ['The user', 'prefers', 'small commits'],
];

export const SAMPLE_SETUP: Setup = {
  settings: ({ url }) => ({
    providers: {
      work: { kind: 'openai', baseUrl: `${url}/v1`, apiKey: 'fake', models: ['gpt-5', 'gpt-5-mini'] },
      lab: { kind: 'openai', baseUrl: `${url}/v1`, location: 'local', models: ['qwen3-coder'] },
    },
    codexBridgeUrl: `${url}/v1`,
    defaultModel: 'work/gpt-5',
    wallet: { budgets: { providers: { work: { month: 50 } }, callers: { cline: { day: 5 } } } },
  }),
  env: { GROQ_API_KEY: 'fake' },
};

function pastCall(n: number): CallRecord {
  const [model, price, failsEvery] = MODELS[[0, 2, 1, 2, 3, 2, 0, 1, 2][n % 9]!]!;
  const prompt = PROMPTS[n % PROMPTS.length]!;
  const inputTokens = 4000 + ((n * 7919) % 30_000);
  const worth = (inputTokens * price) / 1e6;
  const paid = model.startsWith('work/');
  const free = { cache: 0, compression: 0, subscription: 0, local: 0, tokens: 0 };
  return call(`past-${n}`, {
    time: Date.now() - HOUR * (1 + n ** 1.08 + 14 * Math.sin(n / 14) ** 2),
    model,
    caller: ['cline', 'continue', 'cline', 'claude-code', 'cline'][n % 5]!,
    task: n % 4 ? 'code' : 'summarise',
    preview: prompt,
    request: promptRequest('default', prompt),
    inputTokens,
    outputTokens: 100 + ((n * 131) % 900),
    durationMs: 600 + ((n * 977) % 9000),
    cost: paid ? worth : 0,
    saved: paid ? undefined : { ...free, [model.startsWith('lab/') ? 'local' : 'subscription']: worth },
    ...(n % failsEvery === 4 && { status: 'error', errorKind: 'upstream', error: 'The vendor answered 503.' }),
  });
}

/** A month of made-up use, so that every panel has something to show. Gives the id of the newest call. */
export async function fillSample({ gateway, upstream, ask }: Scene) {
  const { storage, routing } = gateway.services;
  const past = Array.from({ length: 400 }, (_, n) => pastCall(n)).sort((a, b) => a.time - b.time);
  await Promise.all(past.map((record) => storage.calls.append(record)));
  await routing.learn();
  for (const [subject, relation, value] of FACTS)
    await gateway.json('POST', '/v1/memory', { subject, relation, value });

  upstream.script = ({ body }) => ({
    reasoning: 'The address is valid, so the template is the likelier cause.',
    text:
      body.model === 'gpt-5'
        ? 'The mail to <EMAIL_001> fails because the template reads invoice.total before it is set. Compute the total first, then render.'
        : 'The mail to <EMAIL_001> fails because invoice.total is undefined. Compute the total first, and add a test for it.',
    usage: { input: 18_400, output: body.model === 'gpt-5' ? 420 : 260 },
  });
  const cline = await gateway.connect('cline');
  await ask(PROMPTS[0]!, { model: 'codex-bridge/large' }, cline);
  const windows = [
    { name: '5 hours', used: 0.83, resetsAt: Date.now() + 2.2 * HOUR, durationMs: 5 * HOUR },
    { name: '7 days', used: 0.36, resetsAt: Date.now() + 3.4 * DAY, durationMs: 7 * DAY },
  ];
  await routing.wallet.report('openai', { plan: 'Plus', windows });

  const read = { id: 'call_1', type: 'function', function: { name: 'read_file', arguments: '{"path":"mail.log"}' } };
  const messages = [
    { role: 'system', content: 'You are a careful engineer.' },
    { role: 'user', content: 'The invoice mail to klaus.mueller@acme.de never arrives. Why?' },
    { role: 'assistant', tool_calls: [read] },
    { role: 'tool', tool_call_id: read.id, content: "TypeError: Cannot read 'total' of undefined\n  at invoice.ts:42" },
  ];
  const tools = [{ type: 'function', function: { name: 'read_file', parameters: { type: 'object' } } }];
  return ask('', { messages, tools }, cline);
}

export const PANELS = ['Overview', 'Subscriptions', 'Wallet', 'Audit', 'Replay', 'Races', 'Routing', 'Memory', 'API'];

/** Uses each panel until it is at its fullest, and calls `look` there. It needs at least one call in the history. */
export async function tour({ page, visit, button, field }: Scene, look: (place: string) => Promise<unknown>) {
  const steps: Record<string, () => Promise<unknown>> = {
    Subscriptions: () =>
      button('Check')
        .click()
        .then(() => page.getByRole('img', { name: 'Passed' }).first().waitFor()),
    async Audit() {
      await page.getByRole('listbox').getByRole('option').first().click();
      await page.getByRole('region', { name: 'Conversation' }).waitFor();
    },
    async Replay() {
      await page.getByRole('table').getByRole('link').first().click();
      await button('Replay').click();
      await page
        .getByRole('status')
        .getByText(/kept|same/)
        .waitFor();
    },
    async Races() {
      await field('Prompt').fill('Why does the invoice mail never arrive?');
      await button('Start the race').click();
      await button(/^Vote for/)
        .first()
        .click();
      await page.getByRole('table').waitFor();
    },
    async API() {
      await field('Message').fill('Why does the invoice mail never arrive?');
      await button('Send').click();
      await page.getByRole('log').getByRole('heading', { name: 'Answer' }).last().waitFor();
    },
  };
  for (const panel of PANELS) {
    await visit(panel);
    await steps[panel]?.();
    await page.getByRole('progressbar').first().waitFor({ state: 'detached' });
    await look(panel);
  }
}
