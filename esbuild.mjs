import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { build } from 'esbuild';

const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));
const common = { bundle: true, minify: true, format: 'esm', outdir: 'dist', logLevel: 'warning', metafile: true };

await rm('dist', { recursive: true, force: true });
await Promise.all([
  // One split build: the editor and the command share chunks, and heavy libraries load on first use.
  build({
    ...common,
    entryPoints: present({
      cli: 'src/cli/main.ts',
      extension: 'src/extension/main.ts',
      uninstall: 'src/connect/uninstall.ts',
      'index-worker': 'src/store/index-worker.ts',
      reaper: 'src/bridges/reaper.ts',
    }),
    platform: 'node',
    target: 'node20',
    splitting: true,
    mainFields: ['module', 'main'],
    external: ['vscode', 'pg-native'],
    loader: { '.wasm': 'binary' },
    // Bundled CommonJS libraries require Node's own modules.
    banner: {
      js: "import{createRequire as _createRequire}from'node:module';const require=_createRequire(import.meta.url),__dirname=import.meta.dirname;",
    },
  }),
  build({
    ...common,
    entryPoints: present({ dashboard: 'webview-ui/main.tsx' }),
    target: 'es2022',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  }),
]);
