import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { builtFile } from '../core/assets.ts';
import { GatewayError } from '../core/errors.ts';

/** Run from a checkout, refuses a build that is older than the source. An installed copy has no source to differ. */
export async function assertBuildIsCurrent(): Promise<void> {
  const listing = builtFile('sources.json');
  const root = dirname(dirname(listing));
  if (!existsSync(join(root, 'src'))) return;
  const built = Object.entries(JSON.parse(await readFile(listing, 'utf8')) as Record<string, string>);
  const current = await Promise.all(
    built.map(([file]) =>
      readFile(join(root, file)).then(
        (bytes) => hash('sha256', bytes),
        () => 'gone',
      ),
    ),
  );
  const changed = built.filter(([, digest], at) => digest !== current[at]).map(([file]) => file);
  if (!changed.length) return;
  const more = changed.length > 1 ? ` and ${changed.length - 1} more` : '';
  throw new GatewayError(
    'conflict',
    `The source differs from what was built (${changed[0]}${more}). Run \`npm run build\`.`,
  );
}
