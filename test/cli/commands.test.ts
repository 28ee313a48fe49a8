import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { appendFile, cp, readFile, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runCli, serveCli, startCli, writeSettings } from '../support/cli.ts';
import { afterTest, chat, folderForTest, vendorForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';
import { mcpClient } from '../support/mcp.ts';

describe('llm-gateway serve', () => {
  it('prints the dashboard link, a curl line that works, and what to install', async () => {
    const dataDir = await folderForTest();
    await writeSettings(dataDir);
    const cli = startCli(dataDir, ['serve', '--port', '0']);
    afterTest(cli.kill);
    await cli.printed(/No provider is connected/);
    const { stdout } = await promisify(exec)(/curl .*/.exec(cli.output.stdout)![0], {
      env: { PATH: process.env.PATH },
    });
    assert.equal(JSON.parse(stdout).choices[0].message.content, 'Hello');
    const token = (await runCli(dataDir, ['token'])).stdout.trim();
    assert.match(cli.output.stdout, new RegExp(`Dashboard: http://127.0.0.1:\\d+/#token=${token}\n`));
  });

  it('keeps a token from a variable out of its output', async () => {
    const served = await serveCli(await folderForTest());
    afterTest(served.kill);
    await served.printed(/Bearer \$GATEWAY_TOKEN/);
    assert.ok(!served.output.stdout.includes(served.token));
  });

  it('lets a call finish when it is told to stop', async () => {
    let stopping = false;
    const { upstream, work } = await vendorForTest(() => eventually(() => stopping).then(() => 'Finished.'));
    const served = await serveCli(await folderForTest(), { providers: { work } });
    afterTest(served.kill);
    const answer = served.openai.chat.completions.create(chat('Hi')).then(({ choices }) => choices[0]!.message.content);
    await eventually(() => upstream.requests.length);
    const exited = served.kill('SIGTERM');
    stopping = await eventually(() =>
      served.openai.chat.completions.create(chat('Hi', 'echo')).then(
        () => false,
        () => true,
      ),
    );
    assert.deepEqual([await answer, (await exited).code], ['Finished.', 0]);
  });

  it('lets a client finish reading a long answer when it is told to stop', async () => {
    const served = await serveCli(await folderForTest());
    afterTest(served.kill);
    const input = 'Many words. '.repeat(1_500_000);
    const response = await served.request('POST', '/v1/completion', { model: 'echo', input });
    void served.kill('SIGTERM');
    await eventually(() =>
      fetch(served.url).then(
        () => false,
        () => true,
      ),
    );
    assert.equal(((await response.json()) as any).output.length, input.length);
  });

  it('outlives a promise that a plugin leaves behind, and says where it was', async () => {
    const folder = await folderForTest();
    await writeFile(join(folder, 'hook.mjs'), `export function pre() { Promise.reject(new Error('ana@acme.de')); }`);
    const served = await serveCli(await folderForTest(), { plugins: { dirs: [folder] } });
    afterTest(served.kill);
    await served.openai.chat.completions.create(chat('Hi', 'echo'));
    await eventually(() => served.output.stderr.includes('hook.mjs'));
    await served.openai.chat.completions.create(chat('Hi', 'echo'));
    assert.doesNotMatch(served.output.stderr, /ana@/);
  });

  const refusals: [string, string[], RegExp][] = [
    ['to listen beyond loopback without host names', ['--host', '0.0.0.0', '--port', '0'], /allowedHosts/],
    ['a configuration that is not there', ['--config', 'nowhere.yaml'], /Cannot read .*nowhere\.yaml/],
    ['a port that is none', ['--port', 'http'], /A port is a number/],
  ];
  for (const [what, flags, message] of refusals) {
    it(`refuses ${what}`, async () => {
      const { code, stderr } = await runCli(await folderForTest(), ['serve', ...flags]);
      assert.equal(code, 1);
      assert.match(stderr, message);
    });
  }

  it('refuses flags that the running gateway would ignore', async () => {
    const dataDir = await folderForTest();
    afterTest((await serveCli(dataDir)).kill);
    assert.match((await runCli(dataDir, ['serve', '--port', '1'])).stderr, /already runs on this data folder/);
  });
});

describe('llm-gateway doctor', () => {
  it('makes a real call only on request, and fails when that does', async () => {
    const { upstream, work } = await vendorForTest();
    const dataDir = await folderForTest();
    await writeSettings(dataDir, { providers: { work } });
    const quiet = await runCli(dataDir, ['doctor']);
    assert.match(quiet.stdout, /✓ work: 2 models/);
    assert.deepEqual([quiet.code, upstream.requests.length], [0, 0]);
    assert.match((await runCli(dataDir, ['doctor', '--call'])).stdout, /✓ work: .*answered in/);
    upstream.script = (_, response) => void response.writeHead(401).end();
    const failed = await runCli(dataDir, ['doctor', '--call']);
    assert.match(failed.stdout, /✗ work: .*key/);
    assert.equal(failed.code, 1);
  });
});

describe('llm-gateway user', () => {
  it('adds users, changes a password and removes them, with or without a running gateway', async () => {
    const dataDir = await folderForTest();
    await writeSettings(dataDir);
    const user = (args: string[], input?: string) => runCli(dataDir, ['user', ...args], { input });
    assert.match((await user(['add', 'lead'], 'short\n')).stderr, /password: .*8/);
    assert.equal((await user(['add', 'LEAD', '--role', 'admin'], 'the first password\n')).code, 0);
    const served = await serveCli(dataDir);
    afterTest(served.kill);
    await user(['passwd', 'Lead'], '\uFEFFthe second password\r\n');
    const { call } = await mcpClient(served.url);
    assert.ok((await call('authenticate_user', { username: 'lead', password: 'the second password' })).sessionToken);
    assert.equal((await user(['list'])).stdout, 'lead\tadmin\n');
    await user(['remove', 'lead']);
    assert.equal((await user(['list'])).stdout, '');
  });
});

describe('DATABASE_URL', () => {
  it("is for a team's commands, and the others leave a project's database alone", async () => {
    const [dataDir, env] = [await folderForTest(), { DATABASE_URL: 'mysql://localhost/shop' }];
    await writeSettings(dataDir);
    assert.match((await runCli(dataDir, ['token'], { env })).stdout, /^lgw_/);
    assert.match((await runCli(dataDir, ['user', 'list'], { env })).stderr, /The variable DATABASE_URL/);
    assert.match((await runCli(dataDir, ['copy-history', '--data-dir', 'nowhere'], { env })).stderr, /no data folder/);
  });

  it('is not ignored because a gateway without it is running', async () => {
    const [dataDir, env] = [await folderForTest(), { DATABASE_URL: 'postgres://gateway@127.0.0.1:1/team' }];
    afterTest((await serveCli(dataDir)).kill);
    for (const args of [['serve'], ['user', 'list']])
      assert.match((await runCli(dataDir, args, { env })).stderr, /does not use the database in DATABASE_URL/);
  });
});

describe('the build-drift guard', () => {
  it('compares content, not file times, and names the command that mends it', async () => {
    const [checkout, dataDir] = [await folderForTest(), await folderForTest()];
    for (const path of ['src', 'webview-ui', 'dist', 'package.json'])
      await cp(path, join(checkout, path), { recursive: true });
    const token = () => runCli(dataDir, ['token'], { program: join(checkout, 'dist/cli.js') });
    await writeSettings(dataDir);
    const file = join(checkout, 'src/core/json.ts');
    await utimes(file, new Date(), new Date(Date.now() + 60_000));
    assert.equal((await token()).code, 0);

    const source = await readFile(file);
    await appendFile(file, '\n');
    await utimes(file, 0, 0);
    assert.match((await token()).stderr, /differs from what was built \(src\/core\/json\.ts\)\. Run `npm run build`/);
    await writeFile(file, source);
    assert.equal((await token()).code, 0);
  });
});

describe('llm-gateway discover', () => {
  it('connects nothing unasked, and with --yes nothing that is billed by use', async () => {
    const dataDir = await folderForTest();
    await writeSettings(dataDir);
    for (const name of ['claude', 'aider'])
      await writeFile(join(dataDir, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    const { upstream } = await vendorForTest(() => 'Unused.');
    const env = { PATH: dataDir, GROQ_API_KEY: 'a-fake-key', OLLAMA_URL: upstream.url, LMSTUDIO_URL: upstream.url };
    const settings = () => readFile(join(dataDir, 'workspace.yaml'), 'utf8');

    const { stdout } = await runCli(dataDir, ['discover'], { env });
    assert.match(stdout, /Claude Code: .*\n.*suspend your account.*\n.*\n +Terms: https:/);
    assert.doesNotMatch(await settings(), /providers/);

    await runCli(dataDir, ['discover', '--yes'], { env });
    assert.match(await settings(), /kind: claude/);
    assert.doesNotMatch(await settings(), /aider|groq/);
  });
});
