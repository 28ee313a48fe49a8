import type { JSX } from 'preact';
import type { BeliefView } from '../../../src/routing/contract.ts';
import { Plot, type Scale, ticksUpTo } from '../../components/charts.tsx';
import { money, percent } from '../../format.ts';

const CHARACTER_WIDTH = 6.5;
const LINE_HEIGHT = 14;
const GAP = 10;
/** Keeps the worst model's name clear of the axis. */
const ROOM_BELOW = 0.02;

export function ParetoPlot({ beliefs }: { beliefs: readonly BeliefView[] }): JSX.Element {
  const worst = Math.max(0, Math.min(0.9, ...beliefs.map(({ success }) => success - ROOM_BELOW)));
  const ticks = ticksUpTo(1 - worst).map((failure) => 1 - failure);
  const costTicks = ticksUpTo(Math.max(...beliefs.map(({ cost }) => cost)));
  const dearest = Math.max(...costTicks);
  const front = beliefs.filter(({ front }) => front).toSorted((a, b) => a.cost - b.cost);

  return (
    <Plot
      label={`Success against cost. On the front: ${front.map(({ model }) => model).join(', ')}.`}
      height={280}
      ticks={ticks}
      format={percent}
    >
      {(scale) => {
        const place = (belief: BeliefView): Point => ({
          belief,
          x: scale.x(belief.cost / dearest),
          y: scale.y(belief.success),
        });
        const points = beliefs.map(place);
        return (
          <>
            {costTicks.map((cost) => (
              <text
                key={cost}
                x={scale.x(cost / dearest)}
                y={scale.footer}
                text-anchor={cost === dearest ? 'end' : 'middle'}
              >
                {money(cost)}
              </text>
            ))}
            <polyline
              class="front"
              points={front
                .map(place)
                .map(({ x, y }) => `${x},${y}`)
                .join(' ')}
            />
            {points.map(({ belief: { model, success, cost, front, chosen }, x, y }) => (
              <circle
                key={model}
                class={chosen ? 'belief chosen' : front ? 'belief on-front' : 'belief'}
                cx={x}
                cy={y}
                r={chosen ? 7 : 5}
              >
                <title>{`${model}: ${percent(success)} at ${money(cost)}`}</title>
              </circle>
            ))}
            {labelsOf(points, scale).map(({ model, left, y }) => (
              <text key={model} class="belief-label" x={left} y={y}>
                {model}
              </text>
            ))}
          </>
        );
      }}
    </Plot>
  );
}

interface Point {
  readonly belief: BeliefView;
  readonly x: number;
  readonly y: number;
}

interface Label {
  readonly model: string;
  readonly left: number;
  readonly right: number;
  readonly y: number;
}

/** The chosen model is named first, then the front. A name with no room is left to its tooltip and the table. */
function labelsOf(points: readonly Point[], scale: Scale): Label[] {
  const rank = ({ belief }: Point): number => Number(belief.chosen) + Number(belief.front);
  const labels: Label[] = [];
  for (const { belief, x, y } of points.toSorted((a, b) => rank(b) - rank(a))) {
    const width = belief.model.length * CHARACTER_WIDTH;
    const left = x + GAP + width > scale.x(1) ? Math.max(0, x - GAP - width) : x + GAP;
    const label = (left > x ? [y + LINE_HEIGHT, y - GAP / 2] : [y - GAP / 2, y + LINE_HEIGHT])
      .map((y) => ({ model: belief.model, left, right: left + width, y }))
      .find((own) =>
        labels.every(
          (other) => Math.abs(other.y - own.y) >= LINE_HEIGHT || other.right < own.left || own.right < other.left,
        ),
      );
    if (label) labels.push(label);
  }
  return labels;
}
