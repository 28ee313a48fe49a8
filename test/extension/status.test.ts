import assert from 'node:assert/strict';
import { inert, shareLeft, timeUntil } from '../../src/extension/format.ts';
import { statusOf } from '../../src/extension/views/status.ts';

const provider = (name: string) => ({ name, models: [{ id: `${name}/large`, provider: name }] });

function labelOf(defaultModel: string, last: object, clientModels = {}) {
  const snapshot: any = {
    state: { status: 'running', role: 'owner', client: { url: 'http://127.0.0.1:4788' } },
    active: 0,
    models: { defaultModel, clientModels, providers: ['claude', 'codex'].map(provider) },
    wallet: {
      pools: Object.entries({ claude: 0.1, codex: 0.8 }).map(([name, left]) => ({
        name,
        left,
        providers: [name],
        windows: [],
      })),
    },
    calls: { calls: [{ status: 'ok', requestedModel: 'default', caller: 'cline', model: 'codex/large', ...last }] },
  };
  return statusOf(snapshot, 0).label;
}

describe('the status bar', () => {
  const fellBack = { failedModels: ['claude/large'] };

  it('shows the quota of the model that is serving', () => {
    assert.equal(labelOf('claude/large', {}), 'claude/large · 10%');
    assert.equal(labelOf('claude/large', fellBack), 'codex/large (fallback) · 80%');
    assert.equal(labelOf('auto', {}), 'Gateway: auto · 80%');
  });

  it('shows no fallback of a call that its choice did not decide', () => {
    assert.equal(labelOf('codex/large', fellBack), 'codex/large · 80%');
    assert.equal(labelOf('claude/large', fellBack, { cline: 'claude/large' }), 'claude/large · 10%');
  });

  it('marks an estimate, and never shows a plan that still answers as empty', () => {
    const pools: any[] = [
      { left: 0.001 },
      { left: 0 },
      { left: 0.5, source: 'estimate' },
      { left: 0.5, stopped: {} },
      {},
    ];
    assert.deepEqual(pools.map(shareLeft), ['1%', '0%', '~50%', '0%', undefined]);
  });

  it('counts down to a reset', () => {
    const texts = [0.1, 59, 60, 125, 3000].map((minutes) => timeUntil(minutes * 60_000, 0));
    assert.deepEqual(texts, ['1 min', '59 min', '1 h', '2 h 5 min', '2 days']);
  });

  it("keeps a vendor's text from becoming a link or an icon", () => {
    assert.equal(inert('[Fix](command:quit) $(check)'), '[Fix] (command:quit) $ (check)');
  });
});
