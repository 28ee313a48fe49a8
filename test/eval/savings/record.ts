/**
 * Records what real tools print while a project is built, broken and mended: `npx tsx test/eval/savings/record.ts NAME`.
 * The recordings are kept, so that the evaluation needs no compiler and gives the same figures each time.
 */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../report.ts';

export interface Recorded {
  kind: 'build' | 'test' | 'git';
  command: string;
  output: string;
}

/** A step of the kind `setup` must succeed, and is not recorded. */
type Step = [Recorded['kind'] | 'setup', string];

const COMMIT: Step = ['setup', 'git init -q && git add -A && git -c user.name=ci -c user.email=ci commit -qm Import'];
const MEND: Step = ['setup', 'git checkout -q .'];
const MOCHA = 'mocha --no-config --import=tsx/esm test/savings/think-tags.test.ts test/config/parse.test.ts -t 60000';

const crate = (name: string, version: string, folder = '.'): Step => [
  'setup',
  `cargo new -q ../fetch && (cd ../fetch && cargo add -q ${name}@=${version} && cargo vendor -q) &&
   cp -r ../fetch/vendor/${name}/${folder}/. .`,
];

const SESSIONS: Record<string, Step[]> = {
  typescript: [
    ['setup', 'git clone -q "$ROOT" . && ln -s "$ROOT/node_modules" .'],
    ['git', 'git log -20'],
    ['git', 'git log --stat -5'],
    ['build', 'node esbuild.mjs'],
    ['setup', "sed -i 's/end + CLOSING.length/end + CLOSING.size/' src/pipeline/think-tags.ts"],
    ['test', MOCHA],
    ['build', 'biome check --colors=force src/pipeline'],
    ['git', 'git status'],
    ['git', 'git diff'],
    MEND,
    ['test', MOCHA],
  ],
  python: [
    ['setup', 'python3 -m venv ../venv'],
    ['build', 'pip install --no-cache-dir pytest==8.3.4 requests==2.32.3 toolz==1.0.0'],
    ['setup', 'cp -r ../venv/lib/*/site-packages/toolz . && echo __pycache__ > .gitignore'],
    COMMIT,
    ['setup', "sed -i 's/d\\[item\\] += 1/d[item] += 2/' toolz/itertoolz.py"],
    ['test', 'python -m pytest toolz'],
    ['git', 'git diff'],
    MEND,
    ['test', 'python -m pytest -v toolz'],
  ],
  rust: [
    crate('semver', '1.0.23'),
    ['setup', 'echo target > .gitignore'],
    COMMIT,
    ['setup', "sed -i 's/ver.major != cmp.major/ver.major != cmp.minor/' src/eval.rs"],
    ['build', 'cargo build'],
    ['setup', "git checkout -q . && sed -i 's/ver.minor > minor/ver.minor < minor/' src/eval.rs"],
    ['test', 'cargo test --tests'],
    ['git', 'git status'],
    MEND,
    ['test', 'cargo test --tests'],
  ],
  go: [
    ['setup', 'go mod download github.com/dustin/go-humanize@v1.0.1'],
    ['setup', 'cp -r --no-preserve=mode "$(go env GOMODCACHE)"/github.com/dustin/go-humanize@v1.0.1/. .'],
    COMMIT,
    ['setup', `sed -i 's/suffix = "nd"/suffix = "th"/' ordinals.go`],
    ['test', 'go test -vet=off -v .'],
    ['git', 'git diff'],
    MEND,
    ['test', 'go test -vet=off .'],
  ],
  c: [
    crate('libz-sys', '1.1.8', 'src/zlib'),
    COMMIT,
    ['setup', "sed -i 's/sum2 += adler;/sum2 += alder;/' adler32.c"],
    ['build', 'cmake -B build'],
    ['build', 'cmake --build build'],
    ['setup', 'git checkout -q adler32.c'],
    ['build', 'cmake --build build'],
    ['test', 'ctest --test-dir build'],
    ['git', 'git status'],
  ],
};

const name = process.argv[2] ?? '';
const steps = SESSIONS[name];
if (!steps) throw new Error(`Name one of ${Object.keys(SESSIONS).join(', ')}.`);
const folder = mkdtempSync(join(tmpdir(), 'recording-'));
const cwd = join(folder, 'project');
const env = { ...process.env, ROOT, PATH: `${folder}/venv/bin:${ROOT}/node_modules/.bin:${process.env.PATH}` };

/** Takes out where this machine keeps things, and where it gets its packages. */
const anonymous = (text: string) =>
  text
    .replaceAll(folder, '/home/dev')
    .replace(/(?:\/|(?:\.\.\/)+)[\w./-]*?\/node_modules\//g, 'node_modules/')
    .replaceAll(homedir(), '/home/dev')
    .replace(/^ *(?:Looking in (?:indexes|links):.*|Updating .* index)\n/gm, '');

try {
  mkdirSync(cwd);
  const recorded = steps.flatMap(([kind, command]) => {
    const { stdout, status } = spawnSync('bash', ['-c', `(${command}) 2>&1`], { cwd, env, encoding: 'utf8' });
    if (status === null || status >= (kind === 'setup' ? 1 : 126)) throw new Error(`${command} failed: ${stdout}`);
    return kind === 'setup' ? [] : [{ kind, command, output: anonymous(stdout) }];
  });
  writeFileSync(join(import.meta.dirname, `recordings/${name}.json`), `${JSON.stringify(recorded, null, 2)}\n`);
} finally {
  rmSync(folder, { recursive: true });
}
