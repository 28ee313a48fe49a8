import type { ComponentChildren } from 'preact';

/** One of the gateway's own messages, which put commands and settings between backticks. */
export function Prose({ text }: { text: string }): ComponentChildren {
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}
