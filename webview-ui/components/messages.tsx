import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ChatRequest, MediaPart, Message, Part } from '../../src/core/request.ts';
import { bytes, plural, words } from '../format.ts';
import { Button } from './button.tsx';
import { Badge } from './icon.tsx';
import { Fold } from './layout.tsx';
import { PlainText } from './text.tsx';

const NEWEST_MESSAGES = 3;
const EARLIER_STEP = 50;

/** An agent's history is long and mostly old, so only its end is open. */
export function Conversation({ request: { system, tools, messages } }: { request: ChatRequest }): JSX.Element {
  const [shown, setShown] = useState(NEWEST_MESSAGES);
  const earlier = Math.max(0, messages.length - shown);
  return (
    <>
      {system.length > 0 && (
        <Fold summary="System prompt">
          <Parts parts={system.flatMap(({ parts }) => parts)} />
        </Fold>
      )}
      {tools.length > 0 && (
        <Fold summary={`${plural(tools.length, 'tool')} offered`}>
          {tools.map(({ name, description, parameters }) => (
            <Fold key={name} summary={<code>{name}</code>}>
              <PlainText text={description ?? ''} />
              <PlainText code text={JSON.stringify(parameters, null, 2)} />
            </Fold>
          ))}
        </Fold>
      )}
      {earlier > 0 && (
        <div class="row">
          <Button
            kind="quiet"
            icon="fold-up"
            label={plural(earlier, 'earlier message')}
            onClick={() => setShown(shown + EARLIER_STEP)}
          />
        </div>
      )}
      {messages.slice(earlier).map((message, at) => (
        <Turn key={earlier + at} speaker={speakerOf(message)} parts={message.parts} />
      ))}
    </>
  );
}

export function speakerOf({ role, parts }: Message): string {
  return parts.length && parts.every(({ type }) => type === 'tool_result') ? 'Tool' : words(role);
}

export function Turn({ speaker, parts }: { speaker: string; parts: readonly Part[] }): JSX.Element {
  return (
    <div class="turn" data-speaker={speaker}>
      <h3>{speaker}</h3>
      <Parts parts={parts} />
    </div>
  );
}

function Parts({ parts }: { parts: readonly Part[] }): ComponentChildren {
  return parts.map((part, at) => <PartView key={at} part={part} />);
}

function PartView({ part }: { part: Part }): JSX.Element {
  switch (part.type) {
    case 'text':
      return <PlainText text={part.text} />;
    case 'reasoning':
      return (
        <Fold summary="Reasoning">
          <PlainText text={part.text || 'The vendor sent it encrypted.'} />
        </Fold>
      );
    case 'tool_call':
      return (
        <Fold
          open
          summary={
            <span>
              Calls <code>{part.name}</code>
            </span>
          }
        >
          <PlainText code text={part.arguments} />
        </Fold>
      );
    case 'tool_result':
      return (
        <Fold open summary={part.isError ? 'Failed' : 'Result'}>
          {part.content.map((each, at) =>
            each.type === 'text' ? <PlainText key={at} code text={each.text} /> : <PartView key={at} part={each} />,
          )}
        </Fold>
      );
    case 'native':
      return (
        <Fold summary="A vendor's own block">
          <PlainText code text={JSON.stringify(part.block, null, 2)} />
        </Fold>
      );
    default:
      return <Badge icon="file-media" text={describeMedia(part)} />;
  }
}

/** Media are named and never loaded: fetching an image's address would tell its host that it was seen. */
function describeMedia({ type, name, source }: MediaPart): string {
  const where = source.type === 'url' ? source.url : `${source.mediaType}, ${bytes((source.data.length * 3) / 4)}`;
  return `${name ?? words(type)}: ${where}`;
}
