import type { ComponentChildren, JSX } from 'preact';
import { useModels } from '../data/models.ts';
import { isAdmin } from '../data/session.ts';
import { go } from '../navigation.ts';
import { Button } from './button.tsx';
import { EditorButton } from './editor-button.tsx';
import { Empty } from './layout.tsx';

/** What a panel shows until there is a call, with the ways to make one. */
export function FirstCall({ icon, children }: { icon: string; children: ComponentChildren }): JSX.Element {
  const { data: models } = useModels();
  const actions = models && (
    <>
      {models.advice && isAdmin() ? (
        <Button kind="primary" label="Connect a subscription" onClick={() => go('subscriptions')} />
      ) : (
        <EditorButton kind="primary" command="connectClient" label="Connect a client" />
      )}
      <Button label="Try the playground" onClick={() => go('api')} />
    </>
  );
  return (
    <Empty icon={icon} title="No calls yet" actions={actions}>
      {children}
    </Empty>
  );
}
