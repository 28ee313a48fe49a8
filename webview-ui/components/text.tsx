import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../format.ts';
import { Button } from './button.tsx';

const FIRST_CHARACTERS = 2000;
const PLACEHOLDER = /(<[A-Z][A-Z0-9_]{0,60}_\d{3,}>)/;

/** Untrusted text, shown exactly as it is: never as Markdown or HTML. A long one unfolds in growing steps. */
export function PlainText({ text, code }: { text: string; code?: boolean }): JSX.Element {
  const [limit, setLimit] = useState(FIRST_CHARACTERS);
  const hidden = text.length - limit;
  return (
    <div class={code ? 'text code' : 'text'}>
      {markPlaceholders(text.slice(0, limit))}
      {hidden > 0 && (
        <Button
          kind="quiet"
          icon="ellipsis"
          label={`${count(hidden)} more characters`}
          onClick={() => setLimit(limit * 16)}
        />
      )}
    </div>
  );
}

function markPlaceholders(text: string): ComponentChildren {
  return text.split(PLACEHOLDER).map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece));
}
