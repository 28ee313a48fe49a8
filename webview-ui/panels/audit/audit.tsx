import './audit.css';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { CallPage } from '../../../src/core/storage.ts';
import type { HistoryView } from '../../../src/server/api.ts';
import { Button } from '../../components/button.tsx';
import { ask } from '../../components/dialog.tsx';
import { FirstCall } from '../../components/first-call.tsx';
import { Select } from '../../components/form.tsx';
import { Empty, Loaded, Progress } from '../../components/layout.tsx';
import { toast } from '../../components/toast.tsx';
import { withQuery } from '../../data/api.ts';
import { change, reloadAll, useResource } from '../../data/live.ts';
import { describeError } from '../../data/response.ts';
import { isAdmin } from '../../data/session.ts';
import { bytes, count, plural } from '../../format.ts';
import { host } from '../../host/current.ts';
import { go, type PanelProps } from '../../navigation.ts';
import { useStore } from '../../store.ts';
import { CallDetail } from './call-detail.tsx';
import { CallList } from './call-list.tsx';
import { countFilters, FilterFields, filters, SearchBox, showCalls, toQuery } from './filters.tsx';
import { ActiveExceptions } from './guard-report.tsx';
import { useCalls } from './use-calls.ts';

export function Audit({ callId }: PanelProps): JSX.Element {
  const query = toQuery(useStore(filters));
  const viewport = useRef<HTMLDivElement>(null);
  const calls = useCalls(query, () => !!viewport.current?.scrollTop);
  const loadMore = (): unknown => calls.loadMore().catch((error) => toast(describeError(error), { failed: true }));
  const wasOpen = useRef(callId);
  useEffect(() => {
    if (wasOpen.current && !callId) viewport.current?.focus();
    wasOpen.current = callId;
  }, [callId]);

  return (
    <div class={callId ? 'audit open' : 'audit'}>
      <h1 class="unseen">Audit</h1>
      <div class="audit-list">
        <Toolbar query={query} />
        {calls.searching && <Progress label="Searching" />}
        {isAdmin() && <ActiveExceptions />}
        <Loaded resource={{ data: calls.page, error: calls.error }}>
          {(page) => (
            <>
              {page.calls.length ? (
                <CallList
                  key={calls.query}
                  page={page}
                  selected={callId}
                  viewport={viewport}
                  onNearEnd={loadMore}
                  onTop={reloadAll}
                />
              ) : (
                <NoCalls filtered={Object.values(query).some(Boolean)} />
              )}
              <Footer page={page} />
            </>
          )}
        </Loaded>
      </div>
      {callId && <CallDetail id={callId} onDeleted={calls.remove} />}
    </div>
  );
}

function Toolbar({ query }: { query: ReturnType<typeof toQuery> }): JSX.Element {
  const active = countFilters(useStore(filters));
  const [expanded, setExpanded] = useState(active > 0);

  return (
    <div class="toolbar">
      <div class="row">
        <SearchBox />
        <Button
          kind="icon"
          icon={active ? 'filter-filled' : 'filter'}
          label="Filters"
          pressed={expanded}
          onClick={() => setExpanded(!expanded)}
        />
        <Button kind="icon" icon="save" label="Export" onClick={() => exportCalls(query)} />
        <Button kind="icon" icon="clear-all" label="Delete all calls" onClick={deleteAll} />
      </div>
      {expanded && <FilterFields />}
    </div>
  );
}

function exportCalls(query: ReturnType<typeof toQuery>): void {
  ask({
    title: Object.values(query).some(Boolean) ? 'Export the calls that match' : 'Export all calls',
    body: (
      <Select label="Format" name="format">
        <option value="jsonl">JSON Lines: whole calls, with their messages</option>
        <option value="csv">CSV: a row of figures for each call</option>
      </Select>
    ),
    action: 'Export',
    onAgree(fields) {
      const format = String(fields.get('format'));
      return host.save(withQuery('/api/dashboard/export', { ...query, format }), `llm-gateway-calls.${format}`);
    },
  });
}

function deleteAll(): void {
  ask({
    title: 'Delete the whole history?',
    body: <p>Every call is removed from disk, also those that a filter hides. This cannot be undone.</p>,
    action: 'Delete all',
    onAgree: () => change('DELETE', '/api/dashboard/calls').then(() => go('audit')),
  });
}

function NoCalls({ filtered }: { filtered: boolean }): JSX.Element {
  if (!filtered)
    return (
      <FirstCall icon="history">Every call appears here as it ends, with its route, cost and redactions.</FirstCall>
    );
  return (
    <Empty
      icon="search"
      title="No call matches"
      actions={<Button label="Show all calls" onClick={() => showCalls()} />}
    >
      A search covers each call's newest messages, its answer, its model and its caller.
    </Empty>
  );
}

function Footer({ page }: { page: CallPage }): JSX.Element {
  const { data } = useResource<HistoryView>('/api/dashboard/history', ['calls', 'history', 'settings']);
  return (
    <div class="audit-footer muted">
      <span>{page.partial ? `${count(page.total)} or more calls` : plural(page.total, 'call')}</span>
      {data && (
        <span>
          {bytes(data.bytes)} on disk · kept for {plural(data.keepDays, 'day')} or {bytes(data.keepBytes)}
        </span>
      )}
    </div>
  );
}
