import type { JSX, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CallSummary } from '../../../src/core/call.ts';
import type { CallPage } from '../../../src/core/storage.ts';
import { CALL_STATUS } from '../../components/call-status.ts';
import { Icon } from '../../components/icon.tsx';
import { useSize } from '../../components/use-size.ts';
import { latency, moment, money, plural } from '../../format.ts';
import { go } from '../../navigation.ts';

/** As in audit.css. Rows of one height let the list draw only those in sight. */
const ROW_HEIGHT = 48;
const SPARE_ROWS = 8;
const LOAD_AHEAD_ROWS = 50;

interface CallListProps {
  readonly page: CallPage;
  readonly selected?: string;
  readonly viewport: RefObject<HTMLDivElement | null>;
  onNearEnd(): void;
  /** The user has scrolled back to the newest call. */
  onTop(): void;
}

export function CallList({ page, selected, viewport, onNearEnd, onTop }: CallListProps): JSX.Element {
  const { calls, total, next } = page;
  const { height } = useSize(viewport);
  const [top, setTop] = useState(0);
  // The keyboard's place. It is the selection too, unless a narrow window has no room for both panes.
  const [cursor, setCursor] = useState(selected);
  const rowsInSight = Math.ceil(height / ROW_HEIGHT);
  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
  const drawn = calls.slice(first, first + rowsInSight + 2 * SPARE_ROWS);
  useSteadyScroll(viewport, calls);
  useEffect(() => {
    if (next && first + drawn.length + LOAD_AHEAD_ROWS > calls.length) onNearEnd();
  }, [next, first, drawn.length]);

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const at = calls.findIndex(({ id }) => id === cursor);
    const jump = Math.max(1, rowsInSight - 1);
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: jump,
      PageUp: -jump,
      Home: -Infinity,
      End: Infinity,
      Enter: 0,
    };
    const move = moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const target = Math.max(0, Math.min(calls.length - 1, at + move));
    const list = event.currentTarget;
    list.scrollTop = Math.min(target * ROW_HEIGHT, Math.max(list.scrollTop, (target + 1) * ROW_HEIGHT - height));
    setCursor(calls[target]?.id);
    if (selected || event.key === 'Enter') go('audit', calls[target]?.id);
  }

  return (
    <div
      ref={viewport}
      class="calls"
      role="listbox"
      aria-label="Calls"
      aria-activedescendant={drawn.some(({ id }) => id === cursor) ? `call-${cursor}` : undefined}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop } }) => {
        setTop(scrollTop);
        if (!scrollTop) onTop();
      }}
      onKeyDown={onKeyDown}
    >
      <div
        role="presentation"
        style={{ height: `${calls.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}
      >
        {drawn.map((call, at) => (
          // biome-ignore lint/a11y: the list takes the focus and the keys for its options
          <div
            key={call.id}
            id={`call-${call.id}`}
            class={call.id === cursor ? 'call cursor' : 'call'}
            role="option"
            aria-selected={call.id === selected}
            aria-posinset={first + at + 1}
            aria-setsize={total}
            onClick={() => {
              setCursor(call.id);
              go('audit', call.id);
            }}
          >
            <CallRow call={call} />
          </div>
        ))}
      </div>
    </div>
  );
}

/** Keeps the rows that the user is reading in place while new calls arrive above them. */
function useSteadyScroll(viewport: CallListProps['viewport'], calls: readonly CallSummary[]): void {
  const newest = useRef(calls[0]?.id);
  useLayoutEffect(() => {
    const arrived = calls.findIndex(({ id }) => id === newest.current);
    if (viewport.current?.scrollTop && arrived > 0) viewport.current.scrollTop += arrived * ROW_HEIGHT;
    newest.current = calls[0]?.id;
  }, [viewport, calls]);
}

function CallRow({ call }: { call: CallSummary }): JSX.Element {
  const status = CALL_STATUS[call.status];
  return (
    <>
      <Icon name={status.icon} tone={status.tone} label={status.text} />
      <span class="clip">{call.preview || `(${call.operation}, no text)`}</span>
      <span class="muted">{moment(call.time)}</span>
      <span class="clip muted">
        {call.model} · {call.caller}
      </span>
      <span class="muted">
        {call.flagged && <Icon name="warning" tone="warning" label="Flagged by a guard" />}
        {call.redacted > 0 && <Icon name="shield" label={`${plural(call.redacted, 'value')} found`} />}
        {(call.cache === 'hit' || call.cache === 'semantic') && <Icon name="database" label="From the cache" />}
        {!!call.failedModels?.length && <Icon name="debug-step-over" label="Served by a fallback" />}
        {call.finishReason === 'tool_calls' && <Icon name="tools" label="Called a tool" />}
        {call.rating && (
          <Icon
            name={call.rating > 0 ? 'thumbsup' : 'thumbsdown'}
            label={call.rating > 0 ? 'Rated good' : 'Rated bad'}
          />
        )}
        {latency(call.durationMs)}
        {!!call.cost && ` · ${money(call.cost)}`}
      </span>
    </>
  );
}
