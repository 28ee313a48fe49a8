// Writes the README as the Extensions view shows it. vsce points relative links at `repository`; with none, they
// would lead nowhere and vsce refuses them, so they become plain text.
import { readFile, writeFile } from 'node:fs/promises';

const RELATIVE_LINK = /(!?)\[([^\]]*)\]\((?!https?:|#)[^)]*\)/g;

const { repository } = JSON.parse(await readFile('package.json', 'utf8'));
const readme = await readFile('README.md', 'utf8');
const unlinked = readme.replace(RELATIVE_LINK, (_, isImage, text) => (isImage ? '' : text));
await writeFile('dist/listing.md', repository ? readme : unlinked);
