import type { ComponentChildren, JSX } from 'preact';
import { go } from '../navigation.ts';
import { Button } from './button.tsx';
import { EditorButton } from './editor-button.tsx';
import { Empty } from './layout.tsx';

/** What a panel shows until there is a call, with the ways to make one. */
export function FirstCall({ icon, children }: { icon: string; children: ComponentChildren }): JSX.Element {
  const actions = (
    <>
      <EditorButton kind="primary" command="connectClient" label="Connect a client" />
      <Button label="Try the playground" onClick={() => go('api')} />
    </>
  );
  return (
    <Empty icon={icon} title="No calls yet" actions={actions}>
      {children}
    </Empty>
  );
}
