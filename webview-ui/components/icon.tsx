import type { JSX } from 'preact';

export type Tone = 'good' | 'warning' | 'bad' | 'info' | 'muted';

interface IconProps {
  /** A codicon. */
  readonly name: string;
  readonly tone?: Tone;
  /** Left out, the icon is decoration. */
  readonly label?: string;
}

export function Icon({ name, tone, label }: IconProps): JSX.Element {
  const classes = `codicon codicon-${name}`;
  if (!label) return <span class={classes} data-tone={tone} aria-hidden="true" />;
  return <span class={classes} data-tone={tone} role="img" aria-label={label} title={label} />;
}

export interface Status {
  readonly icon: string;
  readonly tone?: Tone;
  readonly text: string;
}

/** Only the icon takes the colour, so the words are legible in every theme. */
export function Badge({ icon, tone, text }: Status): JSX.Element {
  return (
    <span class="badge">
      <Icon name={icon} tone={tone} />
      {text}
    </span>
  );
}
