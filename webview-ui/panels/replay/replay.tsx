import './replay.css';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CallRecord } from '../../../src/core/call.ts';
import type { CallPage } from '../../../src/core/storage.ts';
import type { ErrorBody, ModelsView, ReplayResult } from '../../../src/server/api.ts';
import { Link, RunButton } from '../../components/button.tsx';
import { FirstCall } from '../../components/first-call.tsx';
import { Form, Input, ModelSelect, TextArea } from '../../components/form.tsx';
import { Fold, Loaded, Notice, Page, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { open } from '../../data/api.ts';
import { useCall } from '../../data/call.ts';
import { useResource } from '../../data/live.ts';
import { suggestOther, useModels } from '../../data/models.ts';
import { linesOf } from '../../data/response.ts';
import { useTask } from '../../data/task.ts';
import { moment } from '../../format.ts';
import { go, type PanelProps } from '../../navigation.ts';
import { createStore, useStore } from '../../store.ts';
import { Comparison, type Outcome } from './comparison.tsx';
import { type Draft, draftOf, editsOf } from './edits.ts';

/** In memory and not in the route, so that neither a link nor a reload can spend quota. */
let requested: { readonly callId: string; readonly model: string } | undefined;

/** Kept while the user looks at either call in the audit. */
const latest = createStore<(Outcome & { readonly of: string }) | undefined>(undefined);

export function replayOn(callId: string, model: string): void {
  requested = { callId, model };
  go('replay', callId);
}

export function Replay({ callId }: PanelProps): JSX.Element {
  return (
    <Page
      title="Replay"
      hint="Run a call again with something changed. A replay skips the cache and runs no tool."
      actions={callId && <Link panel="replay">Choose another call</Link>}
    >
      {callId ? <ReplayOf key={callId} callId={callId} /> : <RecentCalls />}
    </Page>
  );
}

function RecentCalls(): JSX.Element {
  const recent = useResource<CallPage>('/api/dashboard/calls?limit=20', ['calls', 'history']);
  return (
    <Loaded resource={recent}>
      {({ calls }) =>
        calls.length ? (
          <Section title="Choose a call" actions={<Link panel="audit">Search all calls</Link>}>
            <Table
              label="Recent calls"
              rows={calls.filter(({ operation }) => operation === 'chat')}
              keyOf={({ id }) => id}
              columns={[
                {
                  title: 'Prompt',
                  cell: ({ id, preview }) => (
                    <Link panel="replay" callId={id}>
                      {preview || '(no text)'}
                    </Link>
                  ),
                },
                { title: 'Model', cell: ({ model }) => model },
                { title: 'When', kind: 'number', optional: true, cell: ({ time }) => moment(time) },
              ]}
            />
          </Section>
        ) : (
          <FirstCall icon="git-compare">
            Once there is a call, see here what another model would have answered.
          </FirstCall>
        )
      }
    </Loaded>
  );
}

function ReplayOf({ callId }: { callId: string }): JSX.Element {
  const [call, models] = [useCall(callId), useModels()];
  const [runOn] = useState(requested?.callId === callId ? requested.model : undefined);
  requested = undefined;
  return (
    <Loaded resource={call}>
      {(call) => (
        <Loaded resource={models}>{(models) => <Workbench call={call} models={models} runOn={runOn} />}</Loaded>
      )}
    </Loaded>
  );
}

function Workbench({ call, models, runOn }: { call: CallRecord; models: ModelsView; runOn?: string }): JSX.Element {
  const [draft, setDraft] = useState(() =>
    draftOf(call.request, runOn ?? suggestOther(models, [call.model]) ?? call.model),
  );
  const outcome = useStore(latest);
  const task = useTask();
  const bind = (name: keyof Draft): { value: string; onChange: (value: string) => void } => ({
    value: draft[name],
    onChange: (value) => setDraft({ ...draft, [name]: value }),
  });
  const run = (): void => task.start((signal) => streamReplay(call, draft, signal));
  useEffect(() => {
    if (runOn) run();
  }, []);

  return (
    <>
      <Form onSubmit={run}>
        <TextArea label="Prompt" {...bind('prompt')} />
        <Fold summary="System prompt">
          <TextArea bare label="System prompt" placeholder="None" {...bind('system')} />
        </Fold>
        <div class="row fields">
          <ModelSelect label="Model" models={models} {...bind('model')} />
          <Input
            label="Temperature"
            type="number"
            min={0}
            max={2}
            step="any"
            placeholder={call.request.temperature?.toString() ?? 'Default'}
            {...bind('temperature')}
          />
          <RunButton task={task} icon="debug-rerun" label="Replay" />
        </div>
      </Form>
      <Notice tone="bad">{task.error}</Notice>
      <Comparison call={call} outcome={outcome?.of === call.id ? outcome : undefined} running={task.running} />
    </>
  );
}

async function streamReplay(call: CallRecord, draft: Draft, signal: AbortSignal): Promise<void> {
  const { model } = draft;
  const show = (outcome: Outcome): void => latest.set({ ...outcome, of: call.id });
  let text = '';
  show({ model, text });
  const body = { callId: call.id, ...editsOf(call.request, draft), stream: true };
  for await (const line of linesOf(await open('POST', '/v1/replay', body, signal))) {
    const update: { delta: string } | ReplayResult | ErrorBody = JSON.parse(line);
    if ('error' in update) throw new Error(update.error.message);
    if ('diff' in update) return show({ model: update.replay.model, text, result: update });
    text += update.delta;
    show({ model, text });
  }
  throw new Error('The gateway stopped before the replay ended.');
}
