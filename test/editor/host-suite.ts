import { EventEmitter, once } from 'node:events';
import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runTests, runVSCodeCommand } from '@vscode/test-electron';
import { build, type Plugin } from 'esbuild';
import { startEditor } from './code-server.ts';
import { BUILT, createProfile, type Profile, VSIX } from './profile.ts';

const SOURCE = join(import.meta.dirname, 'host');
/** The suite is an extension of its own, beside the installed one. */
const PATHS = { extensionDevelopmentPath: join(BUILT, 'host'), extensionTestsPath: join(BUILT, 'host/index.js') };

/** test/support imports the gateway's source, which must not load beside the installed one. */
const withoutSource: Plugin = {
  name: 'without-source',
  setup: ({ onResolve }) => onResolve({ filter: /\.\.\/src\// }, () => ({ external: true, sideEffects: false })),
};

async function buildSuite() {
  const tests = (await readdir(SOURCE)).filter((file) => file.endsWith('.test.ts'));
  await build({
    entryPoints: ['index.ts', ...tests].map((file) => join(SOURCE, file)),
    outdir: PATHS.extensionDevelopmentPath,
    bundle: true,
    platform: 'node',
    external: ['vscode', 'mocha'],
    plugins: [withoutSource],
    logLevel: 'error',
  });
  await cp(join(SOURCE, 'manifest.json'), join(PATHS.extensionDevelopmentPath, 'package.json'));
}

async function inDesktop(profile: Profile, env: Record<string, string>) {
  await runVSCodeCommand([...profile.editorFlags, '--install-extension', VSIX]);
  const launchArgs = [...profile.editorFlags, profile.home];
  const extensionTestsEnv = { LLM_GATEWAY_DATA_DIR: profile.dataDir, ...env };
  return runTests({ ...PATHS, launchArgs, extensionTestsEnv }).catch(() => 1);
}

async function inCodeServer(profile: Profile, env: Record<string, string>) {
  const editor = await startEditor(profile, { env });
  try {
    const suite = new EventEmitter();
    await editor.context.exposeFunction('codeAutomationExit', (code: number) => suite.emit('exit', code));
    // The workbench reports a suite that could not load only here.
    editor.context.on('console', (line) => /^\w*Error.*host.index\.js/s.test(line.text()) && console.log(line.text()));
    const exit = once(suite, 'exit', { signal: AbortSignal.timeout(300_000) });
    const [[code]] = await Promise.all([exit, editor.openWindow('project', PATHS)]);
    return code;
  } finally {
    await editor.close();
  }
}

/** Runs mocha inside the extension host, and resolves to whether every test passed. */
export async function runHostSuite() {
  await buildSuite();
  const profile = await createProfile();
  const report = await profile.write('report.txt', '');
  try {
    return (await (process.env.CODE_SERVER ? inCodeServer : inDesktop)(profile, { TEST_REPORT: report })) === 0;
  } finally {
    console.log(await readFile(report, 'utf8'));
    await profile.remove();
  }
}
