import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { allowedVariables, searchPath } from '../../src/bridges/process/environment.ts';
import { locate } from '../../src/bridges/process/locate.ts';
import { createScratch } from '../../src/bridges/process/scratch.ts';
import { chat, folderForTest, gatewayForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';

async function executable(path: string, content: string) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  await chmod(path, 0o755);
  return path;
}

describe('finding a CLI', () => {
  it("asks the login shell's PATH when the editor was not started from a terminal", async () => {
    const home = await folderForTest();
    const path = await executable(join(home, 'nvm/codex'), '');
    const SHELL = await executable(
      join(home, 'shell'),
      `#!/bin/sh\nPATH="${home}/nvm:/usr/bin:/bin" exec /bin/sh -c "$2"`,
    );
    assert.equal((await locate('codex', { PATH: home, SHELL }))?.file, path);
    assert.ok((await searchPath({ PATH: home, SHELL })).startsWith(`${home}:${home}/nvm`));
    assert.equal(await locate('codex', { PATH: home, SHELL, TERM: 'xterm' }), undefined);
  });

  it('runs the target of a Windows shim, not the shim', async () => {
    const home = await folderForTest();
    const shim = (name: string, last: string) =>
      executable(join(home, name), `@ECHO off\r\nSETLOCAL\r\n${last} %*\r\n`);
    const script = await shim('codex.cmd', '"%_prog%"  "%dp0%\\node_modules\\codex\\bin\\codex.js"');
    const native = await shim('claude.CMD', '"%dp0%\\node_modules\\claude\\claude.exe"  ');
    assert.deepEqual(await locate(script, {}), {
      path: script,
      file: 'node',
      args: [join(home, 'node_modules/codex/bin/codex.js')],
    });
    assert.deepEqual(await locate(native, {}), {
      path: native,
      file: join(home, 'node_modules/claude/claude.exe'),
      args: [],
    });
  });

  it('lets through proxies, certificates and homes in any letter case, and no key', () => {
    const kept = { https_proxy: 'p', SystemRoot: 'C:', NODE_EXTRA_CA_CERTS: 'c', CODEX_HOME: 'h' };
    assert.deepEqual(allowedVariables({ ...kept, OPENAI_API_KEY: 'k', GATEWAY_TOKEN: 't' }, ['CODEX_HOME']), kept);
  });

  it('discovers the CLIs on PATH without running them, each with its notice', async () => {
    const home = await folderForTest();
    const path = await executable(join(home, 'claude'), 'not a program');
    const { gateway } = await gatewayForTest({}, undefined, { env: { PATH: home } });
    const { findings } = await gateway.json('GET', '/api/dashboard/discover');
    const [claude, codex] = ['claude', 'codex'].map((kind) => findings.find(({ name }: any) => name === kind));
    assert.deepEqual([claude.found, claude.connected, claude.detail, claude.status], [true, false, path, undefined]);
    assert.match(claude.notice.termsUrl, /^https:/);
    assert.match(codex.detail, /npm install -g @openai\/codex.*codex login/);
  });
});

describe("a bridge's temporary folder", () => {
  it('is replaced after the system has cleared it out, and removed at the end', async () => {
    const scratch = createScratch();
    const first = { ...scratch };
    await rm(first.workingDirectory, { recursive: true });
    const second = { ...scratch };
    assert.deepEqual(await readdir(second.workingDirectory), []);
    await scratch.remove();
    assert.deepEqual([first.folder, second.folder].filter(existsSync), []);
  });
});

describe('a CLI that does not start', () => {
  async function failure(script: string | undefined, bridges = {}) {
    const command = join(await folderForTest(), 'claude');
    if (script) await executable(command, `#!/bin/sh\n${script}`);
    const { gateway } = await gatewayForTest({ providers: { claude: { kind: 'claude', command } }, bridges });
    const response = await gateway.request('POST', '/v1/chat/completions', { ...chat('Hi.', 'claude/sonnet') });
    return { gateway, said: `${response.status} ${(await response.json()).error?.message}` };
  }

  it('says how to install it', async () => {
    assert.match((await failure(undefined)).said, /^424 .*not found.*npm install -g/);
  });

  it('says that it is too old for a flag', async () => {
    const { said } = await failure(`echo "error: unknown option '--safe-mode'" >&2; exit 1`);
    assert.match(said, /^424 .*too old.*--safe-mode.*npm install -g/);
  });

  it('passes on its last words, and is tried again with growing pauses', async () => {
    const started = Date.now();
    const { said, gateway } = await failure('echo "No space left" >&2; exit 3');
    assert.match(said, /^503 .*exit code 3.*No space left/);
    await eventually(() => gateway.logs.filter((line) => line.includes('crashed')).length >= 4);
    // No pause, half a second, then a second. A slow machine only adds to that.
    assert.ok(Date.now() - started >= 1400);
  });

  it('is left alone without the watchdog', async () => {
    const { gateway } = await failure('exit 3', { watchdog: false });
    const crashes = gateway.logs.length;
    const { gateway: watched } = await failure('exit 3');
    await eventually(() => watched.logs.length > crashes + 1);
    assert.equal(gateway.logs.length, crashes);
  });
});
