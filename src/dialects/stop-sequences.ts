import type { EventFilter, StreamEvent } from '../core/events.ts';

/** Ends an answer at a stop sequence, for an upstream that has none. */
export function stopFilter(sequences: readonly string[]): EventFilter {
  const stops = sequences.filter(Boolean);
  const longest = stops.reduce((most, stop) => Math.max(most, stop.length), 0);
  let inText = false;
  let held = '';
  let stopped = false;

  const release = (length: number): StreamEvent[] => {
    const text = held.slice(0, length);
    held = held.slice(length);
    return text ? [{ type: 'delta', text }] : [];
  };

  function scan(): StreamEvent[] {
    const [first] = stops
      .map((stop) => ({ stop, at: held.indexOf(stop) }))
      .filter(({ at }) => at !== -1)
      .sort((a, b) => a.at + a.stop.length - (b.at + b.stop.length));
    if (first) {
      stopped = true;
      return [...release(first.at), { type: 'close' }, { type: 'finish', reason: 'stop', stopSequence: first.stop }];
    }
    let safe = Math.max(0, held.length - longest + 1);
    while (safe < held.length && !stops.some((stop) => stop.startsWith(held.slice(safe)))) safe++;
    return release(safe);
  }

  return (batch) =>
    batch.flatMap((event) => {
      if (stopped) return [];
      if (event.type === 'open') inText = event.part.type === 'text';
      if (event.type === 'close') return [...release(held.length), event];
      if (event.type !== 'delta' || !inText) return [event];
      held += event.text;
      return scan();
    });
}
