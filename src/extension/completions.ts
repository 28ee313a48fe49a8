import { type Shape, shapeAt } from '../config/shape.ts';

export interface Completion {
  readonly kind: 'key' | 'value';
  readonly label: string;
  readonly text: string;
  readonly description?: string;
}

/** A line's indentation, its list dash, its key, and its colon. */
const LINE = /^\uFEFF?( *)(- +)?["']?([^\s:#"']*)["']?(:)?/;

/** Goes by indentation, since a file that is being typed in seldom parses. */
function pathTo(lines: readonly string[]): (string | number)[] {
  const path: (string | number)[] = [];
  let depth = Number.POSITIVE_INFINITY;
  for (const [at, line] of lines.toReversed().entries()) {
    const [, indent = '', dash = '', key = '', colon] = LINE.exec(line) ?? [];
    if (at > 0 && !colon && !dash) continue;
    const column = indent.length + dash.length;
    if (column < depth && colon) path.unshift(key);
    depth = Math.min(depth, column);
    if (dash && column === depth) {
      path.unshift(0);
      // A list may stand at its own key's indentation.
      depth = indent.length + 1;
    }
  }
  return path;
}

function keyCompletion([key, shape]: [string, Shape]): Completion {
  const nested = shape.type === 'object' || shape.type === 'array';
  return { kind: 'key', label: key, text: `${key}:${nested ? '\n\t' : ' '}`, description: shape.description };
}

/** What may come next in a `workspace.yaml`, given its text up to the cursor. */
export function completionsAfter(text: string): Completion[] {
  const lines = text.split(/\r?\n/);
  const current = lines.at(-1) ?? '';
  const shape = current.includes('#') ? undefined : shapeAt(pathTo(lines));
  if (!current.includes(':')) return Object.entries(shape?.properties ?? {}).map(keyCompletion);
  const values = shape?.enum ?? (shape?.type === 'boolean' ? [true, false] : []);
  const gap = current.endsWith(':') ? ' ' : '';
  return values.map((value) => ({
    kind: 'value',
    label: `${value}`,
    text: `${gap}${value}`,
    description: shape?.description,
  }));
}
