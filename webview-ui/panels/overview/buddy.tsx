import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../../components/button.tsx';
import { Bar } from '../../components/charts.tsx';
import { Badge, Icon } from '../../components/icon.tsx';
import { money } from '../../format.ts';
import { ACHIEVEMENTS, type Lifetime, levelOf } from './progress.ts';

const HIDDEN_KEY = 'llm-gateway-buddy-hidden';

export function Buddy({ lifetime }: { lifetime: Lifetime }): JSX.Element {
  const [hidden, setHidden] = useState(() => localStorage.getItem(HIDDEN_KEY) === 'true');
  function toggle(): void {
    localStorage.setItem(HIDDEN_KEY, String(!hidden));
    setHidden(!hidden);
  }
  return (
    <section class={hidden ? 'row end' : 'card buddy'} aria-label="Buddy">
      {!hidden && <Standing lifetime={lifetime} />}
      <Button
        kind="icon"
        icon={hidden ? 'smiley' : 'eye-closed'}
        label={hidden ? 'Show the buddy' : 'Hide the buddy'}
        onClick={toggle}
      />
    </section>
  );
}

function Standing({ lifetime }: { lifetime: Lifetime }): JSX.Element {
  const { number, title, missing, share } = levelOf(lifetime.saved);
  return (
    <div class="standing">
      <Portrait level={number} />
      <div class="stack">
        <div class="heading">
          <h2>
            Level {number}: {title}
          </h2>
          {lifetime.streakDays > 0 && <Badge icon="flame" tone="warning" text={`${lifetime.streakDays}-day streak`} />}
        </div>
        <Bar share={share} tone="good" />
        <p class="muted">
          {money(lifetime.saved)} saved{missing ? ` · ${money(missing)} to the next level` : ''}
        </p>
      </div>
      <ul aria-label="Achievements">
        {ACHIEVEMENTS.map(({ icon, goal, of, needs }) => {
          const earned = lifetime[of] >= needs;
          return (
            <li key={goal} class={earned ? 'badge' : 'badge muted'}>
              <Icon
                name={earned ? icon : 'lock'}
                tone={earned ? 'good' : 'muted'}
                label={earned ? 'Earned' : 'Not yet'}
              />
              {goal}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

/** A small robot that gains a part with each level. */
function Portrait({ level }: { level: number }): JSX.Element {
  return (
    <svg class="portrait" viewBox="0 0 64 64" aria-hidden="true">
      {level >= 2 && level < 6 && <path d="M32 18v-7m0-5a2.5 2.5 0 1 0 .01 0" />}
      {level >= 3 && <path d="M7 30v10M57 30v10" />}
      <rect x="11" y="18" width="42" height="34" rx="12" />
      <path class="eyes" d="M24 31v4M40 31v4" />
      <path d={level >= 2 ? 'M26 42q6 5 12 0' : 'M29 43q3 2 6 0'} />
      {level >= 4 && <path class="gold" d="M32 57l-8-4v8zl8-4v8z" />}
      {level >= 5 && <path class="gold" d="M40 26a7 7 0 1 0 .01 0" fill-opacity="0" />}
      {level >= 6 && <path class="gold" d="M22 15l-2-10 7 4 5-7 5 7 7-4-2 10z" />}
    </svg>
  );
}
