import assert from 'node:assert/strict';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { builtFile } from '../../src/core/assets.ts';
import { plant } from '../real/support/programs.ts';
import { startCli, writeSettings } from '../support/cli.ts';
import { afterTest, chat, folderForTest } from '../support/fixture.ts';
import { clientsOf, everythingOnDisk } from '../support/gateway.ts';

/** A stand-in for a fork: it accepts every call, has nothing stored, and has only this of the `lm` namespace. */
const editorWith = (names: string[], lm: string) => `
  const anything = new Proxy(function () {}, {
    get: (_, key) => (key === 'then' ? undefined : key === 'get' ? (_, fallback) => fallback : anything),
    set: () => true,
    apply: () => anything,
    construct: () => anything,
  });
  const log = { info: console.log, warn: console.error, error: console.error };
  const over = (own) => new Proxy(own, { get: (_, key) => own[key] ?? anything });
  export const lm = ${lm};
  export const window = over({ createOutputChannel: () => log });
  export const workspace = over({ workspaceFolders: [] });
  export const ${names.map((name) => `${name} = anything`)};
  export default anything;`;

describe('the built extension in an editor that lacks APIs', () => {
  for (const lm of ['undefined', '{ selectChatModels: async () => [] }']) {
    it(`serves where vscode.lm is ${lm}`, async () => {
      const folder = await folderForTest();
      const used = (await everythingOnDisk('src/extension')).match(/(?<=vscode\.)(?!lm\b|window|workspace)\w+/g);
      await cp(dirname(builtFile('cli.js')), join(folder, 'dist'), { recursive: true });
      await cp('package.json', join(folder, 'package.json'));
      await writeSettings(folder, { server: { port: 0 } });
      await plant(folder, {
        'node_modules/vscode/package.json': { type: 'module', main: 'index.js' },
        'node_modules/vscode/index.js': editorWith([...new Set(used)], lm),
        'host.js': "import context from 'vscode'; import { activate } from './dist/extension.js'; activate(context);",
      });

      const host = startCli(folder, [], { program: join(folder, 'host.js'), env: { GATEWAY_TOKEN: 'owner' } });
      afterTest(host.kill);
      const [, url] = await host.printed(/Serving at (\S+)\s/);

      const { choices } = await clientsOf(url!, 'owner').openai.chat.completions.create(chat('Hello', 'echo'));
      assert.equal(choices[0]!.message.content, 'Hello');
      assert.equal(host.output.stderr, '');
    });
  }
});
