import assert from 'node:assert/strict';
import { mkdir, stat } from 'node:fs/promises';
import spawn from 'cross-spawn';
import { BUILT, VSIX } from './profile.ts';

/** Fails unless the marketplace would take the package as it is. */
export async function packageExtension(vsix = VSIX, version?: string) {
  await mkdir(BUILT, { recursive: true });
  const renumber = version ? [version, '--no-update-package-json'] : [];
  const { status, output } = spawn.sync('npx', ['vsce', 'package', '--out', vsix, ...renumber], { encoding: 'utf8' });
  assert.equal(status, 0, output.join(''));
  assert.doesNotMatch(output.join(''), /warning/i);
  const { size } = await stat(vsix);
  assert.ok(size < 3_000_000, `The .vsix has ${size} bytes.`);
}
