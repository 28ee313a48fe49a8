import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Tone } from './icon.tsx';
import { useSize } from './use-size.ts';

/** A share from 0 to 1. It only repeats a figure that stands beside it, so screen readers pass over it. */
export function Bar({ share, tone = 'info' }: { share: number; tone?: Tone }): JSX.Element {
  return (
    <svg class="bar" data-tone={tone} aria-hidden="true">
      <rect width={`${Math.max(0, Math.min(1, share || 0)) * 100}%`} height="100%" rx="3" />
    </svg>
  );
}

interface Ranked {
  readonly name: string;
  readonly value: number;
}

const RANKS_SHOWN = 7;

/** The largest few, then the rest as one. */
export function Ranking({ rows, format }: { rows: readonly Ranked[]; format: (value: number) => string }): JSX.Element {
  const sorted = rows.toSorted((a, b) => b.value - a.value);
  const rest = sorted.length > RANKS_SHOWN + 1 ? sorted.splice(RANKS_SHOWN) : [];
  if (rest.length)
    sorted.push({ name: `${rest.length} others`, value: rest.reduce((sum, { value }) => sum + value, 0) });
  const largest = Math.max(...sorted.map(({ value }) => value));
  return (
    <ul class="ranking">
      {sorted.map(({ name, value }) => (
        <li key={name}>
          <span class="clip" title={name}>
            {name}
          </span>
          <Bar share={value / largest} />
          <span>{format(value)}</span>
        </li>
      ))}
    </ul>
  );
}

/** Round figures from zero to just past `largest`. */
export function ticksUpTo(largest: number, smallestStep = 0): number[] {
  const rough = Math.max((largest || 1) / 4, smallestStep);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  return Array.from({ length: Math.ceil((largest || 1) / step) + 1 }, (_, at) => at * step);
}

/** Turns shares of the plot's width and height into pixels, and values of its vertical axis too. */
export interface Scale {
  readonly width: number;
  x(share: number): number;
  y(value: number): number;
  /** The baseline of the labels under the plot. */
  readonly footer: number;
}

interface PlotProps {
  /** Says in words what the picture shows. */
  readonly label: string;
  readonly height: number;
  readonly ticks: readonly number[];
  format(value: number): string;
  children(scale: Scale): ComponentChildren;
}

const MARGIN = { top: 12, right: 12, bottom: 24, left: 52 };

/** A vertical axis with its grid, drawn at the size that it is shown so that text is never stretched. */
export function Plot({ label, height, ticks, format, children }: PlotProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const width = Math.max(0, useSize(frame).width - MARGIN.left - MARGIN.right);
  const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
  const scale: Scale = {
    width,
    x: (share) => MARGIN.left + share * width,
    y: (value) => MARGIN.top + ((high - value) / (high - low)) * (height - MARGIN.top - MARGIN.bottom),
    footer: height - 4,
  };
  return (
    <div ref={frame}>
      <svg class="plot" height={height} role="img" aria-label={label}>
        {ticks.map((tick) => (
          <g key={tick}>
            <line x1={scale.x(0)} x2={scale.x(1)} y1={scale.y(tick)} y2={scale.y(tick)} />
            <text x={MARGIN.left - 8} y={scale.y(tick) + 4} text-anchor="end">
              {format(tick)}
            </text>
          </g>
        ))}
        {width > 0 && children(scale)}
      </svg>
    </div>
  );
}
