import type { JSX } from 'preact';
import type { FactView } from '../../../src/server/api.ts';
import { plural } from '../../format.ts';
import { type GraphNode, layOut } from './layout.ts';

export const MAX_DRAWN = 40;
const NODE = { width: 150, height: 26, characters: 21 };
const COLUMN = 330;
const ROW = 38;
const MARGIN = 10;

const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
const leftOf = (node: GraphNode): number => 1 + node.column * COLUMN;
const middleOf = (node: GraphNode): number => MARGIN + NODE.height / 2 + node.row * ROW;

export function FactGraph({ facts }: { facts: readonly FactView[] }): JSX.Element {
  const { nodes, edges } = layOut(facts.slice(0, MAX_DRAWN));
  const width = Math.max(...nodes.map(leftOf)) + NODE.width + 1;
  const height = Math.max(...nodes.map(middleOf)) + NODE.height / 2 + MARGIN;
  return (
    <div
      class="graph"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      role="img"
      aria-label={`A graph of ${plural(edges.length, 'fact')}, all in the table`}
    >
      <svg width={width} height={height} aria-hidden="true">
        {edges.map(({ fact, from, to }) => {
          const [x1, y1, x2, y2] = [leftOf(from) + NODE.width, middleOf(from), leftOf(to), middleOf(to)];
          // A later edge into a node is named halfway along, clear of the first one's name.
          const first = edges.find((edge) => edge.to === to)?.fact === fact && to.column > from.column;
          return (
            <g key={fact.id} class="edge">
              <path
                d={`M${x1} ${y1}C${x1 + 50} ${y1} ${x1 + 30} ${y2} ${first ? x1 + 80 : x2} ${y2}H${x2}m-5 -3l5 3l-5 3`}
              />
              <text x={first ? x2 - 10 : x1 + 6} y={(first ? y2 : y1) - 5} text-anchor={first ? 'end' : 'start'}>
                {shorten(fact.relation, 18)}
              </text>
            </g>
          );
        })}
        {nodes.map((node) => (
          <g
            key={node.name}
            class={node.subject ? 'node subject' : 'node'}
            transform={`translate(${leftOf(node)} ${middleOf(node)})`}
          >
            <title>{node.name}</title>
            <rect
              y={-NODE.height / 2}
              width={NODE.width}
              height={NODE.height}
              rx={node.subject ? NODE.height / 2 : 4}
            />
            <text x={NODE.width / 2} y={4} text-anchor="middle">
              {shorten(node.name, NODE.characters)}
            </text>
          </g>
        ))}
      </svg>
    </div>
  );
}
