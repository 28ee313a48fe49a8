import assert from 'node:assert/strict';
import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { loadPriceList } from '../../src/providers/prices.ts';
import { gateway, lastCall, usualAnswer, vendor } from './support.ts';

const near = (actual: number | undefined, expected: number, what = '') =>
  assert.ok(Math.abs(actual! - expected) < 1e-9, `${what} ${actual} is not ${expected}`);

describe('prices', () => {
  it("agrees with genai-prices' own sum, with cached tokens and long prompts", async () => {
    let compared = 0;
    for (const providerId of ['openai', 'anthropic', 'google', 'groq', 'mistral', 'x-ai']) {
      const list = await loadPriceList(providerId);
      for (const { id } of findProvider({ providerId })!.models) {
        for (const input of [1000, 300_000]) {
          const usage = { inputTokens: input, outputTokens: 70, cacheReadTokens: 500, cacheWriteTokens: 200 };
          const cost = list.cost(list.describe({ name: id }), usage);
          if (cost === undefined) continue;
          const theirs = { input_tokens: input, output_tokens: 70, cache_read_tokens: 500, cache_write_tokens: 200 };
          near(cost, calcPrice(theirs, id, { providerId })!.total_price, id);
          compared++;
        }
      }
    }
    assert.ok(compared > 300, `Only ${compared} were compared.`);
  });

  it("charges Anthropic's hour-long cache at its own rate", async () => {
    const extra = { cache_creation: { ephemeral_1h_input_tokens: 600 } };
    const usage = { inputTokens: 1000, outputTokens: 0, cacheWriteTokens: 1000, extra };
    near((await loadPriceList('anthropic')).cost({ name: 'claude-sonnet-4-5' }, usage), (400 * 3.75 + 600 * 6) / 1e6);
  });

  it('has no price for an answer where only the prompt has a rate', async () => {
    const { cost } = await loadPriceList('openai');
    near(cost({ name: 'text-embedding-3-small' }, { inputTokens: 1e6, outputTokens: 0 }), 0.02);
    assert.equal(cost({ name: 'text-embedding-3-small' }, { inputTokens: 1e6, outputTokens: 1 }), undefined);
  });

  /** The vendor reports 11 tokens in and 7 out. */
  async function auditOf(entry: object, model: string, usage = {}) {
    const { url } = await vendor((request) => {
      const answer: any = usualAnswer(request);
      return { ...answer, usage: { ...answer.usage, ...usage } };
    });
    const started = await gateway({ providers: { work: { kind: 'openai', baseUrl: url, models: [model], ...entry } } });
    await started.openai.chat.completions.create({
      model: `work/${model}`,
      messages: [{ role: 'user', content: 'Hi.' }],
    });
    return lastCall(started);
  }

  const overrides = { '*': { price: { input: 1, output: 2 } } };

  it('audits the list price, unless the user gave one or the vendor says what it charged', async () => {
    near((await auditOf({}, 'gpt-4o')).cost, (11 * 2.5 + 7 * 10) / 1e6);
    near((await auditOf({ overrides }, 'gpt-4o')).cost, 25 / 1e6);
    near((await auditOf({ kind: 'openrouter' }, 'openai/gpt-4o', { cost: 0.5 })).cost, 0.5);
  });

  it('audits an unknown price as unknown, never as zero', async () => {
    assert.equal((await auditOf({}, 'house-model')).cost, null);
    assert.equal((await auditOf({ kind: 'nvidia' }, 'gpt-4o')).cost, null);
  });

  it('charges nothing for a local model, and counts a price given to it as saved', async () => {
    const { cost, saved } = await auditOf({ location: 'local', overrides }, 'house-model');
    assert.equal(cost, 0);
    near(saved.local, 25 / 1e6);
  });
});
