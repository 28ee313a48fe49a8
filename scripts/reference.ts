/** Makes docs/settings.md from the schema. */
import { writeFileSync } from 'node:fs';
import { leaves, type Shape } from '../src/config/shape.ts';

const INTRODUCTION = `# Settings reference

Every key of \`workspace.yaml\`, with the variable that overrides it. \`NAME\` stands for a name of your choice, and \`[]\`
for each entry of a list. [Configuration](configuration.md) explains the file and the variables that have no key.
\`npm run docs\` writes this page from the schema.
`;

const code = (text: unknown): string => `\`${text}\``;

function typeOf({ enum: options, anyOf, type, items, additionalProperties }: Shape): string {
  if (options) return options.map(code).join(', ');
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (items) return `list of ${typeOf(items)}`;
  if (additionalProperties) return `map to ${typeOf(additionalProperties)}`;
  return type === 'string' ? 'text' : String(type);
}

function row(path: readonly string[], shape: Shape): string {
  const usual = typeof shape.default === 'object' || shape.default === undefined ? '' : code(shape.default);
  const cells = [code(path.join('.')), typeOf(shape), usual, shape.env ? code(shape.env) : '', shape.description ?? ''];
  return `| ${cells.join(' | ')} |\n`;
}

export function settingsReference(): string {
  const sections = new Map<string, string>();
  for (const [path, shape] of leaves()) {
    const section = path.length > 1 ? code(path[0]) : 'General';
    sections.set(section, (sections.get(section) ?? '') + row(path, shape));
  }
  const head = '| Key | Type | Default | Variable | Meaning |\n|---|---|---|---|---|\n';
  return [INTRODUCTION, ...[...sections].map(([name, rows]) => `## ${name}\n\n${head}${rows}`)].join('\n');
}

if (process.argv[1] === import.meta.filename) writeFileSync('docs/settings.md', settingsReference());
