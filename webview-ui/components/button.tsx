import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { describeError } from '../data/response.ts';
import type { Task } from '../data/task.ts';
import { copyText } from '../host/clipboard.ts';
import type { PanelName } from '../host-protocol.ts';
import { go, routeTo } from '../navigation.ts';
import { Icon } from './icon.tsx';
import { toast } from './toast.tsx';

interface ButtonProps {
  /** `icon` shows the icon alone, with the label as its tooltip. */
  readonly kind?: 'primary' | 'secondary' | 'quiet' | 'icon';
  readonly icon?: string;
  readonly label: string;
  /** Tells apart several buttons with one label, for those who cannot see the row that each is in. */
  readonly subject?: string;
  readonly pressed?: boolean;
  readonly disabled?: boolean;
  /** While a promise that it returns is pending the button spins, and a failure is shown. Left out: it submits. */
  readonly onClick?: () => unknown;
}

export function Button({
  kind = 'secondary',
  icon,
  label,
  subject,
  pressed,
  disabled,
  onClick,
}: ButtonProps): JSX.Element {
  const [busy, setBusy] = useState(false);
  const name = subject ? `${label} ${subject}` : label;

  async function click(event: Event): Promise<void> {
    if (onClick || disabled) event.preventDefault();
    if (busy || disabled) return;
    setBusy(true);
    try {
      await onClick?.();
    } catch (error) {
      toast(describeError(error), { failed: true });
    } finally {
      setBusy(false);
    }
  }

  // The `disabled` attribute would drop the keyboard's focus.
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${kind}`}
      aria-label={name}
      title={kind === 'icon' ? name : undefined}
      aria-pressed={pressed}
      aria-disabled={disabled || busy || undefined}
      onClick={click}
    >
      {icon && <Icon name={busy ? 'loading' : icon} />}
      {kind !== 'icon' && label}
    </button>
  );
}

/** Submits its form, and stops the task while that runs. */
export function RunButton({
  task,
  ...idle
}: { task: Task } & Pick<ButtonProps, 'icon' | 'label' | 'disabled'>): JSX.Element {
  return task.running ? (
    <Button icon="debug-stop" label="Stop" onClick={task.stop} />
  ) : (
    <Button kind="primary" {...idle} />
  );
}

export function CopyButton({ text, subject }: { text: () => string; subject: string }): JSX.Element {
  const copy = (): Promise<void> => copyText(text()).then(() => toast('Copied.'));
  return <Button kind="icon" icon="copy" label="Copy" subject={subject} onClick={copy} />;
}

interface LinkProps {
  readonly panel: PanelName;
  readonly callId?: string;
  readonly current?: boolean;
  readonly title?: string;
  readonly children: ComponentChildren;
}

export function Link({ panel, callId, current, title, children }: LinkProps): JSX.Element {
  function follow(event: MouseEvent): void {
    // A webview's own handler, further up, would treat the route as an anchor to scroll to.
    event.stopPropagation();
    event.preventDefault();
    go(panel, callId);
  }
  return (
    <a href={`#${routeTo(panel, callId)}`} aria-current={current ? 'page' : undefined} title={title} onClick={follow}>
      {children}
    </a>
  );
}
