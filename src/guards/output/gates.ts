import { cameWith, MASK } from '../links.ts';
import type { Finding } from '../pii/finding.ts';
import { placeholderStream } from '../pii/placeholder-stream.ts';
import type { Entry } from '../pii/vault.ts';
import type { TextStream } from '../rewrite.ts';

/** A gate lets text through once it is known to be harmless. At a finding it reports, and gives only the text before. */
export type Gate = (report: (finding: string) => void) => TextStream;

/** Enough for the name or header that gives a secret away. */
const CONTEXT = 256;
const LONGEST_PEM = 16_384;

/** Holds back the last word, which may grow into a secret, and a PEM block or a quoted variable until its end. */
export function secretGate(findSecrets: (text: string) => readonly Finding[]): Gate {
  return (report) => {
    let context = '';
    let held = '';
    return (chunk, isLast) => {
      held += chunk;
      const unfinished = isLast ? 0 : lastWordLength(chunk);
      if (!isLast && unfinished === chunk.length) return '';
      const end = isLast ? held.length : Math.min(held.length - unfinished, openPemAt(held), openQuoteAt(held));
      const text = context + held.slice(0, end);
      const start = context.length;
      const secrets = findSecrets(text).filter((finding) => finding.end > start);
      for (const { type } of secrets) report(`secret:${type}`);
      context = text.slice(-CONTEXT);
      held = held.slice(end);
      return text.slice(start, secrets[0]?.start);
    };
  };
}

/** Scripts without spaces must keep streaming, so a word is of ASCII and accented Latin letters. */
function lastWordLength(text: string): number {
  let start = text.length;
  while (start > 0 && /[!-~¡-ɏ]/.test(text.charAt(start - 1))) start--;
  return text.length - start;
}

function openPemAt(text: string): number {
  const begin = text.lastIndexOf('-----BEGIN');
  const isOpen =
    begin >= 0 && text.length - begin < LONGEST_PEM && !/-----END [A-Z\d ]*-----\S*\s/.test(text.slice(begin));
  return isOpen ? begin : text.length;
}

function openQuoteAt(text: string): number {
  return /[A-Z\d]=(?:"[^"\n]{0,512}|'[^'\n]{0,512})(?:["']\S{0,512})?$/.exec(text)?.index ?? text.length;
}

/** Stops a secret's placeholder on its way into a link to a host that the secret did not come with. */
export function linkGate(entries: ReadonlyMap<string, Entry>, isJson: boolean): Gate {
  return (report) => {
    let leaks = false;
    const stream = placeholderStream({
      entries,
      isJson,
      waitsFor: () => true,
      replace({ written, entry, link }) {
        if (!entry || !link || cameWith(entry, link)) return written;
        leaks = true;
        report('secret-in-url');
        return MASK;
      },
    });
    return (chunk, isLast) => {
      const text = stream(chunk, isLast);
      return leaks ? text.slice(0, text.indexOf(MASK)) : text;
    };
  };
}
