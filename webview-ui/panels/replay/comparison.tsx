import type { ComponentChildren, JSX } from 'preact';
import { readable } from '../../../src/core/answer.ts';
import type { CallRecord } from '../../../src/core/call.ts';
import type { DiffSpan, ReplayResult, ReplaySide } from '../../../src/server/api.ts';
import { Button, Link } from '../../components/button.tsx';
import { Facts, Progress, Section } from '../../components/layout.tsx';
import { count, latency, money, signedPercent } from '../../format.ts';
import { host } from '../../host/current.ts';

export interface Outcome {
  readonly model: string;
  /** What has arrived so far. */
  readonly text: string;
  readonly result?: ReplayResult;
}

type Figures = Pick<ReplaySide, 'durationMs' | 'cost' | 'outputTokens'>;

export function Comparison({
  call,
  outcome,
  running,
}: {
  call: CallRecord;
  outcome?: Outcome;
  running: boolean;
}): JSX.Element {
  const result = outcome?.result;
  return (
    <>
      <div class="comparison">
        <Section
          card
          title="Original answer"
          hint={call.model}
          actions={
            <Link panel="audit" callId={call.id}>
              Details
            </Link>
          }
        >
          <Facts facts={figures(call)} />
          <div class="text">{result ? side(result.diff, 'removed') : answerText(call)}</div>
        </Section>
        <Section
          card
          title="Replayed answer"
          hint={outcome?.model ?? 'Not run yet'}
          actions={
            result && (
              <Link panel="audit" callId={result.callId}>
                Details
              </Link>
            )
          }
        >
          {running && <Progress label="Replaying" />}
          {result && <Facts facts={figures(result.replay, result.original)} />}
          <div class="text">{result ? side(result.diff, 'added') : outcome?.text}</div>
        </Section>
      </div>
      <div class="heading">
        <p class="muted" role="status">
          {result && summarise(result.diff)}
        </p>
        {result && host.tellEditor && (
          <Button icon="diff-single" label="Open in diff editor" onClick={() => openDiff(result)} />
        )}
      </div>
    </>
  );
}

function openDiff({ original, replay }: ReplayResult): void {
  const title = `${original.model} ↔ ${replay.model}`;
  host.tellEditor?.({ type: 'diff', title, original: original.text, replay: replay.text });
}

function answerText({ answer, error }: CallRecord): string {
  return readable(answer) || (error ?? '');
}

function side(diff: readonly DiffSpan[], own: 'added' | 'removed'): ComponentChildren {
  const Mark = own === 'added' ? 'ins' : 'del';
  return diff.map(({ type, text }, at) => (type === 'same' ? text : type === own && <Mark key={at}>{text}</Mark>));
}

function summarise(diff: readonly DiffSpan[]): string {
  if (diff.every(({ type }) => type === 'same')) return 'The answers are the same.';
  const wordsOf = (type: DiffSpan['type']): string =>
    count(diff.reduce((sum, span) => sum + (span.type === type ? (span.text.match(/\S+/g)?.length ?? 0) : 0), 0));
  return `Words: ${wordsOf('same')} kept, ${wordsOf('removed')} removed, ${wordsOf('added')} added.`;
}

function figures(own: Figures, before?: Figures): Record<string, JSX.Element> {
  function withChange(name: keyof Figures, figure: string): JSX.Element {
    const [from, to] = [before?.[name], own[name]];
    const change = from && to !== null ? Math.round((to / from - 1) * 100) / 100 : 0;
    return (
      <>
        {figure}{' '}
        {change !== 0 && <span class={change < 0 ? 'change less' : 'change more'}>{signedPercent(change)}</span>}
      </>
    );
  }
  return {
    Time: withChange('durationMs', latency(own.durationMs)),
    Cost: withChange('cost', money(own.cost)),
    'Tokens out': withChange('outputTokens', count(own.outputTokens)),
  };
}
