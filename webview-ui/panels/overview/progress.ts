import type { OverviewView } from '../../../src/server/api.ts';

export type Lifetime = OverviewView['lifetime'];

/** Each starts at so many dollars saved. */
const LEVELS = [
  { from: 0, title: 'Hatchling' },
  { from: 1, title: 'Penny pincher' },
  { from: 10, title: 'Bargain hunter' },
  { from: 50, title: 'Bookkeeper' },
  { from: 200, title: 'Treasurer' },
  { from: 1000, title: 'Tycoon' },
] as const;

export interface Level {
  /** From 1. */
  readonly number: number;
  readonly title: string;
  /** Missing at the top level. */
  readonly missing?: number;
  readonly share: number;
}

export function levelOf(saved: number): Level {
  const at = Math.max(
    0,
    LEVELS.findLastIndex(({ from }) => saved >= from),
  );
  const { from, title } = LEVELS[at] ?? LEVELS[0];
  const next = LEVELS[at + 1]?.from;
  return { number: at + 1, title, missing: next && next - saved, share: next ? (saved - from) / (next - from) : 1 };
}

export const ACHIEVEMENTS: readonly { icon: string; goal: string; of: keyof Lifetime; needs: number }[] = [
  { icon: 'zap', goal: 'First call', of: 'calls', needs: 1 },
  { icon: 'shield', goal: 'A value kept private', of: 'redacted', needs: 1 },
  { icon: 'layers', goal: '3 models', of: 'models', needs: 3 },
  { icon: 'flame', goal: '7 days in a row', of: 'streakDays', needs: 7 },
  { icon: 'pulse', goal: '1,000 calls', of: 'calls', needs: 1000 },
  { icon: 'star-full', goal: '$100 saved', of: 'saved', needs: 100 },
];
