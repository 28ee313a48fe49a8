/** With CODE_SERVER set: how long the extension holds its host, and how soon another window takes over. */
import { existsSync } from 'node:fs';
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startEditor } from '../editor/code-server.ts';
import { packageExtension } from '../editor/package.ts';
import { createProfile } from '../editor/profile.ts';
import { ask } from '../editor/scene.ts';
import { eventually } from '../support/gateway.ts';
import { agentHistory, freshText, newTag, startVendor, vendorProviders } from './workload.ts';

const ROUNDS = Number(process.argv[2] ?? 3);

/** An agent's streamed turns of 216 KB: the first, in which everything is new and cold, and then 200 more. */
async function makeCalls(profile: Awaited<ReturnType<typeof createProfile>>, report: string) {
  const vendor = await startVendor();
  const { messages, tools } = agentHistory();
  for (const [calls, count] of Object.entries({ first: 1, later: 200 })) {
    await eventually(() => existsSync(`${report}.${calls}.begin`), 120_000);
    const gateway = await profile.gateway();
    const changes = [{ path: ['providers'], value: vendorProviders(vendor.port) }];
    if (calls === 'first') await gateway.json('PATCH', '/api/dashboard/settings', { changes });
    for (let n = 0; n < count; n++) {
      const turn = [...messages, { role: 'user', content: newTag() + freshText(2800) }];
      await gateway.openai.chat.completions
        .stream({ model: 'anthropic/large', tools, messages: turn } as any)
        .finalContent();
    }
    await writeFile(`${report}.${calls}.end`, '');
  }
  vendor.close();
}

async function measureActivation() {
  const profile = await createProfile();
  const report = await profile.write('report.json', '');
  const editor = await startEditor(profile, { env: { TEST_REPORT: report } });
  try {
    // With nothing that activates it, the installed extension waits for the probe.
    const extensions = join(profile.root, 'extensions');
    const installed = (await readdir(extensions)).find((name) => name.startsWith('adaptive'))!;
    const manifest = join(extensions, installed, 'package.json');
    const declared = JSON.parse(await readFile(manifest, 'utf8'));
    await writeFile(manifest, JSON.stringify({ ...declared, activationEvents: [] }));

    const probe = join(profile.root, 'probe');
    await cp(join(import.meta.dirname, 'activation-probe.cjs'), join(probe, 'index.js'));
    await profile.write(
      'probe/package.json',
      JSON.stringify({
        name: 'probe',
        publisher: 'test',
        version: '1.0.0',
        engines: declared.engines,
        main: 'index.js',
        activationEvents: [],
      }),
    );
    await editor.openWindow('project', {
      extensionDevelopmentPath: probe,
      extensionTestsPath: join(probe, 'index.js'),
    });
    await makeCalls(profile, report);
    return JSON.parse(await eventually(() => readFile(report, 'utf8'), 120_000));
  } finally {
    await editor.close();
    await profile.remove();
  }
}

async function measureTakeover() {
  const profile = await createProfile();
  const editor = await startEditor(profile);
  async function open(name: string) {
    const window = await editor.openWindow(name);
    await window.statusShows('Connect a model');
    return window;
  }
  try {
    let owner = await open('first');
    const gateway = await profile.gateway();
    const gaps: Record<string, number> = {};
    for (const end of ['close', 'crash'] as const) {
      const guest = await open(end);
      const events = await gateway.request('GET', '/api/dashboard/events');
      const started = performance.now();
      const ending = owner[end]();
      await events.text().catch(() => undefined);
      await eventually(
        async () => (await gateway.request('POST', '/v1/chat/completions', ask('echo')).catch(() => undefined))?.ok,
      );
      gaps[end] = performance.now() - started;
      await ending;
      owner = guest;
    }
    return gaps;
  } finally {
    await editor.close();
    await profile.remove();
  }
}

await packageExtension();
const rounds: Record<string, number>[] = [];
while (rounds.length < ROUNDS) rounds.push({ ...(await measureActivation()), ...(await measureTakeover()) });

const FIGURES = {
  activation: 'Loading and activating, CPU time',
  start: 'Longest hold while the gateway then starts, CPU time',
  serving: 'From activation to serving',
  first: 'Longest hold during the first call, CPU time',
  later: 'Longest hold during 200 more, CPU time',
  close: "From the owner's closing to the next answer",
  crash: "From the owner's crash to the next answer",
};
for (const [name, title] of Object.entries(FIGURES)) {
  console.log(`${title}: ${rounds.map((round) => Math.round(round[name]!)).join(', ')} ms`);
}
