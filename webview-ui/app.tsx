import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { Button, Link } from './components/button.tsx';
import { Dialogs } from './components/dialog.tsx';
import { EditorButton } from './components/editor-button.tsx';
import { Icon, type Status } from './components/icon.tsx';
import { Empty, Progress } from './components/layout.tsx';
import { Toast } from './components/toast.tsx';
import { activity, followEvents } from './data/live.ts';
import { describeError } from './data/response.ts';
import { session, signOut, type User } from './data/session.ts';
import { host } from './host/current.ts';
import { Login } from './login.tsx';
import { PANELS } from './panels/panels.ts';
import { useStore } from './store.ts';

export function App(): JSX.Element {
  const { user, problem } = useStore(session);
  if (user) return <Dashboard user={user} />;
  return problem === undefined ? <Progress /> : <Login problem={problem} />;
}

function Dashboard({ user }: { user: User }): JSX.Element {
  const gateway = useStore(host.gateway);
  const [name, callId] = useStore(host.route).split('/');
  const panels = PANELS.filter(({ adminOnly }) => !adminOnly || user.role === 'admin');
  const panel = panels.find((each) => each.name === name) ?? PANELS[0];
  useEvents(gateway?.url);
  useEffect(() => {
    document.title = `${panel.title} – LLM Gateway`;
  }, [panel]);

  return (
    <>
      <header class="topbar">
        <nav aria-label="Panels">
          {panels.map(({ name, title, icon }) => (
            <Link key={name} panel={name} title={title} current={name === panel.name}>
              <Icon name={icon} />
              <span>{title}</span>
            </Link>
          ))}
        </nav>
        {gateway?.url && <Activity />}
        {!host.tellEditor && (
          <Button kind="icon" icon="sign-out" label="Sign out" subject={user.username} onClick={signOut} />
        )}
      </header>
      <main>
        {gateway && !gateway.url && <Stopped problem={gateway.problem} />}
        {/* Hidden, not removed: what the user typed survives another window's taking over. */}
        <div key={panel.name} class="panel" hidden={!gateway?.url}>
          <Contained>{gateway && <panel.View callId={callId} />}</Contained>
        </div>
        <Toast />
        <Dialogs />
      </main>
    </>
  );
}

/** A browser allows six connections to a host, so a tab that is out of sight gives its own up. */
function useEvents(url: string | undefined): void {
  useEffect(() => {
    if (!url) return;
    let controller: AbortController | undefined;
    function follow(): void {
      controller?.abort();
      controller = new AbortController();
      if (!document.hidden) void followEvents(controller.signal);
    }
    follow();
    document.addEventListener('visibilitychange', follow);
    return () => {
      document.removeEventListener('visibilitychange', follow);
      controller?.abort();
    };
  }, [url]);
}

const LINK = {
  connecting: { icon: 'circle', tone: 'muted', text: 'Connecting' },
  live: { icon: 'circle-filled', tone: 'good', text: 'Live' },
  lost: { icon: 'debug-disconnect', tone: 'warning', text: 'Reconnecting' },
} satisfies Record<string, Status>;

function Activity(): JSX.Element {
  const { link, active } = useStore(activity);
  const { icon, tone, text }: Status = active
    ? { icon: 'loading', tone: 'info', text: `${active} running` }
    : LINK[link];
  return (
    <span class="activity" title={text}>
      <Icon name={icon} tone={tone} />
      <span>{text}</span>
    </span>
  );
}

function Stopped({ problem }: { problem?: string }): JSX.Element {
  return (
    <Empty
      icon="debug-disconnect"
      title="The gateway is not running"
      actions={<EditorButton kind="primary" icon="play" command="start" label="Start the gateway" />}
    >
      {problem ?? 'Your clients get no answers until it starts.'}
    </Empty>
  );
}

/** One panel's failure leaves the others usable. */
function Contained({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary(reportError);
  if (!error) return children;
  return (
    <Empty icon="bug" title="This panel failed">
      {describeError(error)}
    </Empty>
  );
}
