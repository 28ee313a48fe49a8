import type { FactView } from '../../../src/server/api.ts';

export interface GraphNode {
  readonly name: string;
  readonly column: number;
  row: number;
  /** Something is known about it, as against its being only a value. */
  readonly subject: boolean;
}

export interface Graph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly { readonly fact: FactView; readonly from: GraphNode; readonly to: GraphNode }[];
}

const keyOf = (name: string): string => name.trim().toLowerCase();

/** Trees that grow to the right, a row for each leaf, so that no names overlap. A name is drawn once, however often it is met. */
export function layOut(facts: readonly FactView[]): Graph {
  const nodes = new Map<string, GraphNode>();
  const edges: Graph['edges'][number][] = [];
  let rows = 0;

  function place(name: string, column: number): GraphNode {
    const known = nodes.get(keyOf(name));
    if (known) return known;
    const own = facts.filter(({ subject }) => keyOf(subject) === keyOf(name));
    const node = { name, column, row: 0, subject: own.length > 0 };
    nodes.set(keyOf(name), node);
    const firstRow = rows;
    for (const fact of own) edges.push({ fact, from: node, to: place(fact.value, column + 1) });
    if (rows === firstRow) rows++;
    node.row = (firstRow + rows - 1) / 2;
    return node;
  }

  const values = new Set(facts.map(({ value }) => keyOf(value)));
  const roots = facts.filter(({ subject }) => !values.has(keyOf(subject)));
  // What is left after the roots lies on a cycle.
  for (const { subject } of [...roots, ...facts]) place(subject, 0);
  return { nodes: [...nodes.values()], edges };
}
