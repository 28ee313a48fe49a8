import type { JSX } from 'preact';
import type { CallRecord } from '../../../src/core/call.ts';
import type { ExceptionsView } from '../../../src/guards/contract.ts';
import { Button } from '../../components/button.tsx';
import { Notice, Section } from '../../components/layout.tsx';
import { PlainText } from '../../components/text.tsx';
import { useNow } from '../../components/use-now.ts';
import { withQuery } from '../../data/api.ts';
import { change, useResource } from '../../data/live.ts';
import { isAdmin } from '../../data/session.ts';
import { moment, plural } from '../../format.ts';

const GUARDS = '/api/dashboard/guards';
const NO_EXCEPTIONS: ExceptionsView = { allowances: [], pauses: [] };

type Caller = Pick<CallRecord, 'user' | 'caller'>;

const pausePath = ({ user, caller }: Caller): string =>
  withQuery(`${GUARDS}/pauses/${encodeURIComponent(caller)}`, { user });
const disallow = (id: string): Promise<void> => change('DELETE', `${GUARDS}/allowances/${encodeURIComponent(id)}`);

function useExceptions(): ExceptionsView {
  return useResource<ExceptionsView>(GUARDS, ['settings', 'calls']).data ?? NO_EXCEPTIONS;
}

export function GuardReport({ call }: { call: CallRecord }): JSX.Element | null {
  const { placeholders, injection, outputFindings = [] } = call;
  if (!placeholders.length && !injection?.matches.length && !outputFindings.length) return null;
  const found = plural(placeholders.length, 'value');
  return (
    <Section title="Guards">
      <Notice tone={injection?.flagged ? 'warning' : 'info'}>
        {injection?.matches.length &&
          `Prompt injection scored ${injection.score} of 100: ${injection.matches.join(', ')}.`}
      </Notice>
      <Notice tone="warning">{outputFindings.length && `Found in the answer: ${outputFindings.join(', ')}.`}</Notice>
      {placeholders.length > 0 && (
        <>
          <p>
            {call.sentRedacted
              ? `${found} stayed on this machine.`
              : `${found} found, and hidden only from this history.`}
          </p>
          {isAdmin() ? <Redactions call={call} /> : <PlainText text={placeholders.join(' ')} />}
        </>
      )}
    </Section>
  );
}

/** Only an admin may weaken redaction. */
function Redactions({ call }: { call: CallRecord }): JSX.Element {
  const { allowances, pauses } = useExceptions();
  const own = ({ user, caller }: Caller): boolean => user === call.user && caller === call.caller;
  return (
    <>
      <ul class="redactions">
        {call.placeholders.map((placeholder) => {
          const allowance = allowances.find((each) => own(each) && each.placeholder === placeholder);
          const toggle = (): Promise<void> =>
            allowance
              ? disallow(allowance.id)
              : change('POST', `${GUARDS}/allowances`, { callId: call.id, placeholder });
          return (
            <li key={placeholder}>
              <mark>{placeholder}</mark>
              <Button
                kind="quiet"
                label={allowance ? 'Redact again' : 'Allow'}
                subject={placeholder}
                onClick={toggle}
              />
            </li>
          );
        })}
      </ul>
      <div class="heading">
        <p class="muted">An allowed value is sent as it is in the next calls of {call.caller}.</p>
        <Button
          icon="debug-pause"
          label="Pause redaction for an hour"
          subject={`for ${call.caller}`}
          disabled={pauses.some(own)}
          onClick={() => change('PUT', pausePath(call))}
        />
      </div>
    </>
  );
}

/** Whatever weakens redaction stays in sight above the list for as long as it lasts. */
export function ActiveExceptions(): JSX.Element {
  const { allowances, pauses } = useExceptions();
  const now = useNow();
  const disallowAll = (): Promise<unknown> => Promise.all(allowances.map(({ id }) => disallow(id)));
  return (
    <>
      {pauses
        .filter(({ until }) => until > now)
        .map((pause) => (
          <Notice key={pausePath(pause)} tone="warning">
            Redaction is paused for {pause.caller} until {moment(pause.until)}.{' '}
            <Button
              kind="quiet"
              label="Resume"
              subject={`for ${pause.caller}`}
              onClick={() => change('DELETE', pausePath(pause))}
            />
          </Notice>
        ))}
      {allowances.length > 0 && (
        <Notice tone="warning">
          Sent unredacted: {allowances.map(({ placeholder, caller }) => `${placeholder} of ${caller}`).join(', ')}.{' '}
          <Button kind="quiet" label="Redact all again" onClick={disallowAll} />
        </Notice>
      )}
    </>
  );
}
