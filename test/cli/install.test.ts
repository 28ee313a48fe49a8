import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { serveCli } from '../support/cli.ts';
import { afterTest, chat, folderForTest } from '../support/fixture.ts';

const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd })).stdout;

async function installed(source: string) {
  const project = await folderForTest();
  await writeFile(join(project, 'package.json'), '{"type": "module"}');
  await run(project, 'npm', 'install', '--no-audit', '--prefer-offline', source);
  const served = await serveCli(await folderForTest(), {}, { program: join(project, 'node_modules/.bin/llm-gateway') });
  afterTest(served.kill);
  assert.equal(
    (await served.openai.chat.completions.create(chat('Installed.', 'echo'))).choices[0]!.message.content,
    'Installed.',
  );
  assert.equal((await served.json('GET', '/api/dashboard/calls?q=installed')).total, 1);
  assert.equal((await fetch(`${served.url}/dashboard.js`)).status, 200);
  return project;
}

describe('installed outside the checkout', () => {
  it("from npm pack's tarball, it serves a call and gives plugins their types", async () => {
    const folder = await folderForTest();
    const tarball = (await run('.', 'npm', 'pack', '--ignore-scripts', '--pack-destination', folder))
      .trim()
      .split('\n')
      .at(-1)!;
    const project = await installed(join(folder, tarball));

    await cp('examples/plugins', project, { recursive: true });
    await writeFile(
      join(project, 'wrong.mjs'),
      "/** @type {import('adaptive-llm-gateway').PreHook} */\nexport const pre = () => ({ refuse: 7 });\n",
    );
    const check = (...files: string[]) =>
      run(
        project,
        resolve('node_modules/.bin/tsc'),
        '--checkJs',
        '--strict',
        '--noEmit',
        '--module',
        'nodenext',
        ...files,
      );
    await check('house-rules.mjs', 'unfence-json.mjs');
    await assert.rejects(check('wrong.mjs'), { stdout: /^wrong.mjs.*'number' is not assignable to type 'string'/ });
  }).timeout(300_000);

  it('from a git URL, it builds itself and serves a call', async () => {
    const repository = await folderForTest();
    for (const path of [
      'src',
      'webview-ui',
      'scripts',
      'esbuild.mjs',
      'tsconfig.json',
      'tsconfig.types.json',
      'package.json',
      'package-lock.json',
      '.npmignore',
    ])
      await cp(path, join(repository, path), { recursive: true });
    await run(repository, 'git', 'init');
    await run(repository, 'git', 'add', '.');
    await run(
      repository,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '-m',
      'Add all',
    );
    await installed(`git+file://${repository}`);
  }).timeout(600_000);
});
