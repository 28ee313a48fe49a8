import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, cp, lstat, mkdir, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { adoptConnections } from '../../src/connect/installation.ts';
import { limitsFor } from '../../src/connect/limits.ts';
import { builtFile } from '../../src/core/assets.ts';
import { plant } from '../real/support/programs.ts';
import { runCli, type ServedCli, serveCli, writeSettings } from '../support/cli.ts';
import { afterTest, folderForTest } from '../support/fixture.ts';
import { clientsOf, eventually, everythingOnDisk, scratchDir } from '../support/gateway.ts';
import { NAMES, OWN_KEY, SAMPLES } from './samples.ts';

describe('llm-gateway connect', () => {
  let [dataDir, home] = ['', ''];
  let gateway: ServedCli;
  const connect = (...args: string[]) => runCli(dataDir, ['connect', ...args], { env: { HOME: home } });
  const read = (file: string) => readFile(join(home, file), 'utf8');
  const tokenNames = async () =>
    (await gateway.json('GET', '/api/dashboard/clients')).clients.map(({ name }: any) => name).sort();
  const works = async (token: string) => (await clientsOf(gateway.url, token).request('GET', '/v1/models')).ok;
  const cursorEntry = async () => JSON.parse(await read(SAMPLES.cursor.file)).mcpServers['llm-gateway'];
  const cursorToken = async () => (await cursorEntry()).headers.Authorization.replace('Bearer ', '');

  before(async () => {
    dataDir = await scratchDir();
    gateway = await serveCli(dataDir);
  });
  beforeEach(async () => {
    home = await folderForTest();
    await rm(join(dataDir, 'clients'), { recursive: true, force: true });
    for (const name of await tokenNames()) await gateway.json('DELETE', `/api/dashboard/clients/${name}`);
  });
  after(async () => {
    await gateway.kill();
    await rm(dataDir, { recursive: true });
  });

  it('connects every client without taking its key, lists them, and undoes all to the byte', async () => {
    const files = NAMES.map((name) => [SAMPLES[name].file, `\uFEFF${SAMPLES[name].text.replaceAll('\n', '\r\n')}`]);
    await plant(home, Object.fromEntries(files));
    assert.match((await connect()).stdout, /^codex +found/m);
    for (const name of NAMES) {
      const { code, stdout, stderr } = await connect(name, '--yes');
      assert.equal(code, 0, stderr);
      assert.ok(!stdout.includes(OWN_KEY));
      assert.match(await read(SAMPLES[name].file), /^\uFEFF[^\uFEFF]*(llm-gateway|127\.0\.0\.1)/);
    }
    assert.deepEqual(await tokenNames(), NAMES.toSorted());
    assert.equal((await connect()).stdout.match(/ connected /g)?.length, NAMES.length);
    assert.ok(!(await everythingOnDisk(dataDir)).includes(OWN_KEY));

    assert.equal((await connect('--undo', '--yes')).code, 0);

    for (const [file, text] of files) assert.equal(await read(file!), text);
    assert.deepEqual(await tokenNames(), []);
  });

  it('shows the change, and without consent issues, revokes and writes nothing', async () => {
    const declined = await connect('Cursor');
    assert.match(declined.stdout, /Set mcpServers\.llm-gateway to .*<a new token>.*Nothing was changed/s);
    assert.deepEqual([declined.code, await tokenNames(), existsSync(join(home, '.cursor'))], [1, [], false]);

    await connect('cursor', '--yes');
    const token = await cursorToken();
    for (const flags of [[], ['--undo']]) assert.equal((await connect('cursor', ...flags)).code, 1);
    assert.deepEqual([await cursorToken(), await works(token)], [token, true]);
  });

  it('makes a missing file private, replaces the token when run again, and deletes the file on undo', async () => {
    await connect('cursor', '--yes');
    const first = await cursorToken();
    await connect('cursor', '--yes');
    const second = await cursorToken();
    assert.deepEqual([await works(first), await works(second)], [false, true]);
    assert.equal((await stat(join(home, SAMPLES.cursor.file))).mode & 0o777, 0o600);

    await connect('cursor', '--undo', '--yes');

    assert.deepEqual([existsSync(join(home, SAMPLES.cursor.file)), await works(second)], [false, false]);
  });

  it('writes through a link, and keeps the permissions', async () => {
    const [link, target] = [join(home, SAMPLES.codex.file), join(home, 'dotfiles/codex.toml')];
    await plant(home, { 'dotfiles/codex.toml': SAMPLES.codex.text });
    await chmod(target, 0o660);
    await mkdir(dirname(link));
    await symlink(target, link);
    for (const flags of [[], ['--undo']]) {
      await connect('codex', '--yes', ...flags);
      assert.equal((await readFile(target, 'utf8')) === SAMPLES.codex.text, flags.length > 0);
      assert.deepEqual([(await lstat(link)).isSymbolicLink(), (await stat(target)).mode & 0o777], [true, 0o660]);
    }
  });

  for (const [cause, bytes] of [
    ['line 1 is not valid JSON', Buffer.from('{"mcpServers": ')],
    ['a line ends in a carriage return alone', Buffer.from('{\r}')],
    ['it is not UTF-8', Buffer.from('\uFEFF{}', 'utf16le')],
    ['it is larger than 256 KB', Buffer.alloc(2 << 20, ' ')],
  ] as const) {
    it(`leaves a file alone if ${cause}`, async () => {
      const file = join(home, SAMPLES.cursor.file);
      await mkdir(dirname(file));
      await writeFile(file, bytes);
      const { code, stderr } = await connect('cursor', '--yes');
      assert.ok(stderr.includes(`${file} was not changed: ${cause}.`), stderr);
      assert.deepEqual([code, await tokenNames(), bytes.equals(await readFile(file))], [1, [], true]);
    });
  }

  it("does not hide Continue's config.json behind a new config.yaml", async () => {
    await plant(home, { '.continue/config.json': {} });
    assert.match((await connect('continue', '--yes')).stderr, /would stop reading its config\.json.*connect other/);
  });

  it('undoes the others when one file no longer parses, and that one once it does', async () => {
    for (const name of ['codex', 'cursor']) await connect(name, '--yes');
    const text = await read(SAMPLES.codex.file);
    await plant(home, { [SAMPLES.codex.file]: `${text}[` });
    assert.equal((await connect('--undo', '--yes')).code, 1);
    assert.deepEqual(await tokenNames(), ['codex']);

    await plant(home, { [SAMPLES.codex.file]: text });
    await connect('codex', '--undo', '--yes');
    assert.deepEqual([await tokenNames(), existsSync(join(home, SAMPLES.codex.file))], [[], false]);
  });

  it('gives another client its values, and revokes them by name', async () => {
    const { stdout } = await connect('other', '--name', 'aider', '--yes');
    const [, url, token] = /Base URL: +(\S+)\s+API key: +(\S+)/.exec(stdout)!;
    assert.deepEqual([url, await works(token!), await tokenNames()], [`${gateway.url}/v1`, true, ['aider']]);
    await connect('aider', '--undo', '--yes');
    assert.equal(await works(token!), false);
    assert.match((await connect('aider', '--undo', '--yes')).stderr, /No client named "aider"/);
    assert.match((await connect('clin')).stderr, /no client "clin".*cline/);
  });

  it('writes the configured port while no gateway runs', async () => {
    const own = await folderForTest();
    await writeSettings(own, { server: { port: 4999 } });
    const { stdout } = await runCli(own, ['connect', 'cursor', '--yes'], { env: { HOME: home } });
    assert.equal((await cursorEntry()).url, 'http://127.0.0.1:4999/mcp');
    assert.match(stdout, /No gateway is running/);
  });

  async function callerOver(transport: StdioClientTransport | StreamableHTTPClientTransport) {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport);
    afterTest(() => client.close());
    await client.callTool({ name: 'gateway_complete', arguments: { model: 'echo', input: 'Hi.' } });
    return (await gateway.json('GET', '/api/dashboard/calls?limit=1')).calls[0].caller;
  }

  /** A copy of the build, as an editor installs it. */
  async function install() {
    const folder = join(home, 'extension-1.0.0');
    await cp(dirname(builtFile('cli.js')), join(folder, 'dist'), { recursive: true });
    await cp(join(builtFile('cli.js'), '../../package.json'), join(folder, 'package.json'));
    return folder;
  }

  it("gives Cursor an entry over which an MCP client calls under Cursor's name", async () => {
    await connect('cursor', '--yes');
    const { url, headers } = await cursorEntry();
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    assert.equal(await callerOver(transport), 'cursor');
  });

  it('gives Claude Desktop a command that outlives the copy that wrote it', async () => {
    const old = await install();
    const options = { env: { HOME: home }, program: join(old, 'dist/cli.js') };
    await runCli(dataDir, ['connect', 'claude', 'desktop', '--yes'], options);
    await rm(old, { recursive: true });
    afterTest(() => rm(join(dirname(builtFile('cli.js')), 'data-dir')));
    await adoptConnections(dataDir);

    const entry = JSON.parse(await read(SAMPLES['claude-desktop'].file)).mcpServers['llm-gateway'];
    assert.equal(await callerOver(new StdioClientTransport(entry)), 'claude-desktop');
  });

  it("writes where Windows' packaged Claude Desktop reads", async () => {
    const file = 'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json';
    await plant(home, { [file]: {} });
    await runCli(dataDir, ['connect', 'claude-desktop', '--yes'], { env: { HOME: home, LOCALAPPDATA: home } });
    assert.deepEqual(Object.keys(JSON.parse(await read(file)).mcpServers), ['llm-gateway']);
  });

  it('is undone by the uninstall hook, in the data folder that the extension used', async () => {
    await plant(home, { [SAMPLES.zed.file]: SAMPLES.zed.text });
    await connect('zed', '--yes');
    const folder = await install();
    await plant(folder, { 'dist/data-dir': dataDir });

    await promisify(execFile)(process.execPath, [join(folder, 'dist/uninstall.js')], { env: { HOME: home } });

    await eventually(() => !existsSync(join(dataDir, 'clients/zed.json')));
    assert.deepEqual([await read(SAMPLES.zed.file), await tokenNames()], [SAMPLES.zed.text, []]);
  });
});

describe('the limits that a client is told', () => {
  const models = [
    { id: 'work/small', name: 'small', contextTokens: 8000, images: false },
    { id: 'work/large', name: 'large', contextTokens: 200_000, maxOutputTokens: 16_000, images: true },
  ];
  const view: any = {
    providers: [{ chosen: true, models }],
    defaultModel: 'auto',
    clientModels: { zed: 'work/small' },
  };

  it("are those of the client's own model", () =>
    assert.deepEqual(limitsFor('zed', view), { contextTokens: 8000, outputTokens: 2000, images: false }));

  it('are the most of any model under auto', () =>
    assert.deepEqual(limitsFor('cline', view), { contextTokens: 200_000, outputTokens: 32_000, images: true }));
});
