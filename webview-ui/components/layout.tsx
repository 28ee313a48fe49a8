import type { ComponentChildren, JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Resource } from '../data/live.ts';
import { Icon, type Tone } from './icon.tsx';
import { Prose } from './prose.tsx';

interface HeadedProps {
  readonly title: string;
  readonly hint?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Page({ title, hint, actions, children }: HeadedProps): JSX.Element {
  return (
    <div class="page">
      <div class="heading">
        <div>
          <h1>{title}</h1>
          <p class="muted">{hint}</p>
        </div>
        <div class="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Section({ title, hint, actions, card, children }: HeadedProps & { card?: boolean }): JSX.Element {
  const id = useId();
  return (
    <section class={card ? 'stack card' : 'stack'} aria-labelledby={id}>
      <div class="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon, title, actions, children }: HeadedProps & { icon: string }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} tone="muted" />
      <h2>{title}</h2>
      <p class="muted">{children}</p>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

const NOTICE_ICONS = { bad: 'error', warning: 'warning', info: 'info' } satisfies Partial<Record<Tone, string>>;

/** Shows nothing while there is nothing to say. */
export function Notice(props: { tone: keyof typeof NOTICE_ICONS; children: ComponentChildren }): JSX.Element | null {
  const { tone, children } = props;
  if (!children) return null;
  return (
    <div class="notice" data-notice={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={NOTICE_ICONS[tone]} tone={tone} />
      <div class="grow">{typeof children === 'string' ? <Prose text={children} /> : children}</div>
    </div>
  );
}

export function Progress({ label = 'Loading' }: { label?: string }): JSX.Element {
  return <div class="progress" role="progressbar" aria-label={label} />;
}

export function Loaded<Data>(props: {
  resource: Resource<Data>;
  children: (data: Data) => ComponentChildren;
}): JSX.Element {
  const { data, error } = props.resource;
  return (
    <>
      <Notice tone="bad">{error}</Notice>
      {data === undefined ? !error && <Progress /> : props.children(data)}
    </>
  );
}

/** Names with their values. A value that is left out hides its name. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Renders its content only when open, since that may be megabytes of text. */
export function Fold(props: { summary: ComponentChildren; open?: boolean; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {props.summary}
      </summary>
      {open && <div class="stack">{props.children}</div>}
    </details>
  );
}
