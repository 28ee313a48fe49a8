import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type CallRecord, totalSaved } from '../../../src/core/call.ts';
import { Button, CopyButton, Link } from '../../components/button.tsx';
import { CALL_STATUS } from '../../components/call-status.ts';
import { ask } from '../../components/dialog.tsx';
import { ModelSelect } from '../../components/form.tsx';
import { Badge, Icon } from '../../components/icon.tsx';
import { Facts, Loaded, Notice, Section } from '../../components/layout.tsx';
import { Conversation, Turn } from '../../components/messages.tsx';
import { callPath, useCall } from '../../data/call.ts';
import { change } from '../../data/live.ts';
import { suggestOther, useModels } from '../../data/models.ts';
import { count, dateTime, latency, money, words } from '../../format.ts';
import { go } from '../../navigation.ts';
import { replayOn } from '../replay/replay.tsx';
import { GuardReport } from './guard-report.tsx';

interface DetailProps {
  readonly id: string;
  onDeleted(id: string): void;
}

export function CallDetail(props: DetailProps): JSX.Element {
  const pane = useRef<HTMLElement>(null);
  useEffect(() => {
    pane.current?.scrollTo(0, 0);
    // In a narrow window the pane has replaced the list, which had the focus.
    if (!document.activeElement?.checkVisibility() || document.activeElement === document.body) pane.current?.focus();
  }, [props.id]);

  return (
    <section
      ref={pane}
      class="audit-detail"
      aria-label="Call"
      tabIndex={-1}
      onKeyDown={(event) => event.key === 'Escape' && go('audit')}
    >
      <Call key={props.id} {...props} />
    </section>
  );
}

function Call({ id, onDeleted }: DetailProps): JSX.Element {
  const resource = useCall(id);
  const call = resource.data;
  return (
    <>
      <div class="heading">
        <h2 class="clip">{call?.model ?? 'Call'}</h2>
        <div class="row tight">
          {call && <Actions call={call} onDeleted={onDeleted} />}
          <Button kind="icon" icon="close" label="Close" onClick={() => go('audit')} />
        </div>
      </div>
      <Loaded resource={resource}>
        {(call) => (
          <>
            <div class="row">
              <Badge {...CALL_STATUS[call.status]} />
              <span class="muted grow date">{dateTime(call.time)}</span>
              {call.operation === 'chat' && <QuickReplay call={call} />}
            </div>
            <Notice tone={call.status === 'cancelled' ? 'info' : 'bad'}>{call.error}</Notice>
            <Facts facts={factsOf(call)} />
            <Route call={call} />
            <GuardReport call={call} />
            <Section title="Conversation">
              <Conversation request={call.request} />
              {call.answer.length > 0 && <Turn speaker="Answer" parts={call.answer} />}
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}

function Actions({ call, onDeleted }: { call: CallRecord } & Pick<DetailProps, 'onDeleted'>): JSX.Element {
  const thumb = (rating: 1 | -1, icon: string, label: string): JSX.Element => {
    const pressed = call.rating === rating;
    const rate = (): Promise<void> => change('PUT', `${callPath(call.id)}/rating`, { rating: pressed ? null : rating });
    return (
      <Button kind="icon" icon={pressed ? `${icon}-filled` : icon} label={label} pressed={pressed} onClick={rate} />
    );
  };

  function remove(): void {
    ask({
      title: 'Delete this call?',
      body: <p>Its messages and its answer are removed from disk. This cannot be undone.</p>,
      action: 'Delete',
      async onAgree() {
        await change('DELETE', callPath(call.id));
        onDeleted(call.id);
        go('audit');
      },
    });
  }

  return (
    <>
      {thumb(1, 'thumbsup', 'Good answer')}
      {thumb(-1, 'thumbsdown', 'Bad answer')}
      <CopyButton subject="the call as JSON" text={() => JSON.stringify(call, null, 2)} />
      <Button kind="icon" icon="trash" label="Delete this call" onClick={remove} />
    </>
  );
}

function QuickReplay({ call }: { call: CallRecord }): JSX.Element | null {
  const { data: models } = useModels();
  const [picked, setPicked] = useState<string>();
  if (!models) return null;
  const model = picked ?? suggestOther(models, [call.model]) ?? call.model;
  return (
    <div class="row">
      <ModelSelect bare label="Model to replay on" models={models} value={model} onChange={setPicked} />
      <Button kind="primary" icon="debug-rerun" label="Replay" onClick={() => replayOn(call.id, model)} />
      <Button kind="icon" icon="edit" label="Edit before replaying" onClick={() => go('replay', call.id)} />
    </div>
  );
}

const CACHE = { hit: 'Exact hit', semantic: 'Semantic hit', miss: 'Miss', bypass: undefined };

function factsOf(call: CallRecord): Parameters<typeof Facts>[0]['facts'] {
  const { usage, saved, request } = call;
  const tokens = (total: number, part: number | undefined, kind: string): string =>
    `${call.usageEstimated ? 'About ' : ''}${count(total)}${part ? ` (${count(part)} ${kind})` : ''}`;
  const savedInAll = saved ? totalSaved(saved) : 0;
  return {
    Caller: call.label ? `${call.caller} (${call.label})` : call.caller,
    Through:
      call.entry === 'replay' && call.parent ? (
        <Link panel="audit" callId={call.parent}>
          Replay of a call
        </Link>
      ) : (
        call.entry
      ),
    Task: words(call.task),
    Time: latency(call.durationMs),
    'First token': call.firstTokenMs !== undefined && latency(call.firstTokenMs),
    'Tokens in': tokens(call.inputTokens, usage?.cacheReadTokens, 'cached'),
    'Tokens out': tokens(call.outputTokens, usage?.reasoningTokens, 'reasoning'),
    Cost: call.billing === 'subscription' && !call.cost ? 'On the plan' : money(call.cost),
    Saved: savedInAll > 0 && money(savedInAll),
    Cache: CACHE[call.cache],
    Temperature: request.temperature?.toString(),
    'Ended by': call.finishReason && words(call.finishReason),
  };
}

function Route({ call }: { call: CallRecord }): JSX.Element {
  const { reason, attempts } = call.route;
  return (
    <Section title="Route">
      <p>
        Asked for <code>{call.requestedModel}</code>. {reason}
      </p>
      {attempts.length > 1 && (
        <ol class="checklist">
          {attempts.map(({ model, error, durationMs }, at) => (
            <li key={at}>
              <Icon
                name={error ? 'error' : 'pass'}
                tone={error ? 'bad' : 'good'}
                label={error ? 'Failed' : 'Answered'}
              />
              <span class="grow">
                {model} <span class="muted">{error}</span>
              </span>
              <span class="muted">{latency(durationMs)}</span>
            </li>
          ))}
        </ol>
      )}
      <Notice tone="info">{call.dropped?.length && `This model could not take: ${call.dropped.join(', ')}.`}</Notice>
    </Section>
  );
}
