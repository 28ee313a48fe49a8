import type { ComponentProps, JSX } from 'preact';
import { host } from '../host/current.ts';
import type { PanelMessage } from '../host-protocol.ts';
import { Button } from './button.tsx';

type Props = Pick<Extract<PanelMessage, { type: 'command' }>, 'command'> &
  Omit<ComponentProps<typeof Button>, 'onClick'>;

/** Runs one of the extension's commands, and so is missing in a browser. */
export function EditorButton({ command, ...button }: Props): JSX.Element | null {
  const { tellEditor } = host;
  return tellEditor ? <Button {...button} onClick={() => tellEditor({ type: 'command', command })} /> : null;
}
