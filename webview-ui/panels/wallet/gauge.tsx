import type { ComponentChildren, JSX } from 'preact';
import { Bar } from '../../components/charts.tsx';
import type { Tone } from '../../components/icon.tsx';
import { span } from '../../format.ts';

interface GaugeProps {
  readonly name: string;
  /** The share that is left, and the same in words. */
  readonly left: number;
  readonly figure: string;
  readonly resetsInMs?: number;
  readonly children?: ComponentChildren;
}

function toneOf(left: number): Tone {
  if (left <= 0.05) return 'bad';
  return left <= 0.2 ? 'warning' : 'good';
}

/** What is left of a plan's window or of a budget. */
export function Gauge({ name, left, figure, resetsInMs, children }: GaugeProps): JSX.Element {
  return (
    <div class="gauge">
      <div class="heading">
        <span>{name}</span>
        <strong>{figure} left</strong>
      </div>
      <Bar share={left} tone={toneOf(left)} />
      <div class="heading">
        <span class="muted">{resetsInMs !== undefined && `Resets in ${span(resetsInMs)}`}</span>
        {children}
      </div>
    </div>
  );
}
