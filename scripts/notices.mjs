import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

async function noticeOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await readdir(folder)).filter((file) => LEGAL_FILE.test(file));
  if (!license && !files.length) throw new Error(`${name} is bundled, but states no licence.`);
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts.map((text) => text.trim())].join('\n\n');
}

/** Writes the licence of every package that esbuild put into the bundles. */
export async function writeNotices(builds) {
  const inputs = builds.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  const notices = await Promise.all([...folders].map(noticeOf));
  const sections = ['Adaptive LLM Gateway includes the following software.', ...notices.sort()];
  await writeFile('dist/THIRD-PARTY-NOTICES.txt', `${sections.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
