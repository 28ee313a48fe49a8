import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createCollector } from '../../src/core/answer.ts';
import type { StreamEvent } from '../../src/core/events.ts';
import { splitThinkTags } from '../../src/pipeline/think-tags.ts';
import { chat, gatewayForTest } from '../support/fixture.ts';

function split(chunks: string[]) {
  const events: StreamEvent[] = [
    { type: 'start' },
    { type: 'open', part: { type: 'text', text: '' } },
    ...chunks.map((text) => ({ type: 'delta', text }) as const),
    { type: 'close' },
    { type: 'finish', reason: 'stop' },
  ];
  const [filter, collector] = [splitThinkTags(), createCollector()];
  for (const event of events) collector.push(filter([event]));
  return collector.answer().parts.map((part: any) => `${part.type}:${part.text}`);
}

describe('reasoning traces', () => {
  const CASES: Record<string, string[]> = {
    '<think>a < b</think>\n\nYes.': ['reasoning:a < b', 'text:Yes.'],
    '\n <think>Hm.</think>  indented': ['reasoning:Hm.', 'text:  indented'],
    '<think></think>Yes. <think>no</think>': ['reasoning:', 'text:Yes. <think>no</think>'],
    '<think>Cut off </thi': ['reasoning:Cut off </thi'],
    '<think>Only this.</think>\n': ['reasoning:Only this.'],
    'Use <think>tags</think>.': ['text:Use <think>tags</think>.'],
    ' <thinker>': ['text: <thinker>'],
    '<thi': ['text:<thi'],
  };
  for (const [text, parts] of Object.entries(CASES)) {
    it(`splits ${JSON.stringify(text)} alike wherever it is cut`, () => {
      const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
        const edges = [0, ...cuts.sort((a, b) => a - b), text.length];
        assert.deepEqual(split(edges.slice(1).map((end, at) => text.slice(edges[at], end))), parts);
      });
      fc.assert(property, { seed: 1 });
    });
  }

  it('are kept apart from the answer, stored, and found on their own', async () => {
    const { gateway } = await gatewayForTest({}, () => ({
      text: ['<th', 'ink>Zebras', ' first.</thi', 'nk>', 'Lions.'],
    }));
    const { content } = await gateway.anthropic.messages.stream({ ...chat('Hi'), max_tokens: 99 }).finalMessage();
    assert.deepEqual(
      content.map((block: any) => [block.type, block.thinking ?? block.text]),
      [
        ['thinking', 'Zebras first.'],
        ['text', 'Lions.'],
      ],
    );
    const found = async (word: string) => (await gateway.json('GET', `/api/dashboard/calls?reasoning=${word}`)).total;
    assert.deepEqual([await found('zebras'), await found('lions')], [1, 0]);
  });
});
