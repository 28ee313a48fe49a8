import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { writeNotices } from './scripts/notices.mjs';
import { privateGlobals } from './scripts/private-globals.mjs';

const common = { bundle: true, minify: true, format: 'esm', outdir: 'dist', logLevel: 'warning', metafile: true };

await rm('dist', { recursive: true, force: true });
const results = await Promise.all([
  // One split build: the editor and the command share chunks, and heavy libraries load on first use.
  build({
    ...common,
    entryPoints: {
      cli: 'src/cli/main.ts',
      extension: 'src/extension/main.ts',
      uninstall: 'src/connect/uninstall.ts',
      'index-worker': 'src/store/index-worker.ts',
    },
    platform: 'node',
    target: 'node20',
    splitting: true,
    mainFields: ['module', 'main'],
    external: ['vscode', 'pg-native'],
    loader: { '.wasm': 'binary' },
    plugins: [privateGlobals],
    // Bundled CommonJS libraries require Node's own modules.
    banner: {
      js: "import{createRequire as _createRequire}from'node:module';const require=_createRequire(import.meta.url),__dirname=import.meta.dirname,__filename=import.meta.filename;",
    },
  }),
  build({
    ...common,
    entryPoints: { dashboard: 'webview-ui/main.tsx' },
    target: 'es2022',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  }),
]);
await writeNotices(results);

// The types that plugin authors import.
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { stdio: 'inherit' });

const { SETTINGS_SHAPE } = await tsImport('./src/config/shape.ts', import.meta.url);
await writeFile('dist/workspace.schema.json', JSON.stringify(SETTINGS_SHAPE));

// What went into this build, for the drift guard. A new file counts once one of these imports it.
const sources = results
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .filter((file) => /^(src|webview-ui)\//.test(file));
const digests = await Promise.all(sources.map(async (file) => [file, hash('sha256', await readFile(file))]));
await writeFile('dist/sources.json', JSON.stringify(Object.fromEntries(digests)));
