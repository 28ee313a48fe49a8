import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { FactView } from '../../../src/server/api.ts';
import { useSize } from '../../components/use-size.ts';
import { plural } from '../../format.ts';
import { type GraphNode, layOut } from './layout.ts';

export const MAX_DRAWN = 40;
const HEIGHT = 26;
const ROOMY = { node: 150, column: 330 };
/** Two columns of these fit a narrow panel. */
const TIGHT = { node: 100, column: 218 };
const CHARACTER_WIDTH = 7;
const ROW = 38;
const MARGIN = 10;

function shorten(text: string, pixels: number): string {
  const length = Math.floor(pixels / CHARACTER_WIDTH);
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

const middleOf = (node: GraphNode): number => MARGIN + HEIGHT / 2 + node.row * ROW;

export function FactGraph({ facts }: { facts: readonly FactView[] }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame).width > ROOMY.column + ROOMY.node ? ROOMY : TIGHT;
  const leftOf = (node: GraphNode): number => 1 + node.column * size.column;
  const bend = (size.column - size.node) / 4;
  const { nodes, edges } = layOut(facts.slice(0, MAX_DRAWN));
  const width = Math.max(...nodes.map(leftOf)) + size.node + 1;
  const height = Math.max(...nodes.map(middleOf)) + HEIGHT / 2 + MARGIN;
  return (
    <div
      ref={frame}
      class="graph"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      role="img"
      aria-label={`A graph of ${plural(edges.length, 'fact')}, all in the table`}
    >
      <svg width={width} height={height} aria-hidden="true">
        {edges.map(({ fact, from, to }) => {
          const [x1, y1, x2, y2] = [leftOf(from) + size.node, middleOf(from), leftOf(to), middleOf(to)];
          // A later edge into a node is named halfway along, clear of the first one's name.
          const first = edges.find((edge) => edge.to === to)?.fact === fact && to.column > from.column;
          return (
            <g key={fact.id} class="edge">
              <path
                d={`M${x1} ${y1}C${x1 + bend} ${y1} ${x1} ${y2} ${first ? x1 + bend : x2} ${y2}H${x2}m-5 -3l5 3l-5 3`}
              />
              <text x={first ? x2 - 10 : x1 + 6} y={(first ? y2 : y1) - 5} text-anchor={first ? 'end' : 'start'}>
                {shorten(fact.relation, size.column - size.node)}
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
            <rect y={-HEIGHT / 2} width={size.node} height={HEIGHT} rx={node.subject ? HEIGHT / 2 : 4} />
            <text x={size.node / 2} y={4} text-anchor="middle">
              {shorten(node.name, size.node)}
            </text>
          </g>
        ))}
      </svg>
    </div>
  );
}
