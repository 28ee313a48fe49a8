import { createLinkTracker, LINK_REACH, type Link, MASK } from '../links.ts';
import type { TextStream } from '../rewrite.ts';
import { isSecret } from './finding.ts';
import { PLACEHOLDER, PLACEHOLDER_NAME } from './placeholders.ts';
import type { Entry } from './vault.ts';

export interface Occurrence {
  readonly placeholder: string;
  /** As it stands in the text, where JSON may have escaped its brackets. */
  readonly written: string;
  /** Undefined unless it stands for a value of this conversation. */
  readonly entry?: Entry;
  /** For a secret, the link that it stands in. */
  readonly link?: Link;
}

export interface PlaceholderReader {
  readonly entries: ReadonlyMap<string, Entry>;
  readonly isJson: boolean;
  /** Whether text that begins like this, such as `<EMA`, has to wait for more. */
  waitsFor(head: string): boolean;
  replace(occurrence: Occurrence): string;
}

const IN_TEXT = new RegExp(`<(${PLACEHOLDER_NAME})>|<([A-Z][A-Z\\d_]{0,41})?$`, 'g');
/** Go's JSON encoder, behind Ollama and others, escapes angle brackets. The last branch steps over other escapes. */
const HALF_ESCAPE = String.raw`\\(?:u0{0,2}3?)?`;
const IN_JSON = new RegExp(
  String.raw`(?:<|\\u003[cC])(?:(${PLACEHOLDER_NAME})(?:>|\\u003[eE])|([A-Z][A-Z\d_]{0,41})?(?:${HALF_ESCAPE})?$)|${HALF_ESCAPE}$|(\\\\)`,
  'g',
);

/** Finds placeholders however a stream splits them. Its output does not depend on the split. */
export function placeholderStream({ entries, isJson, waitsFor, replace }: PlaceholderReader): TextStream {
  const pattern = isJson ? IN_JSON : IN_TEXT;
  const links = createLinkTracker();
  const unescaped = (text: string): string => (isJson ? unescapeJson(text) : text);
  let held = '';
  let passed = '';

  return (chunk, isLast) => {
    const text = held + chunk;
    let output = '';
    let copied = 0;
    let end = text.length;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { 0: written, 1: name, 2: head = '', 3: backslash, index } = match;
      if (backslash) continue;
      if (!name) {
        if (!isLast && waitsFor(`<${head}`)) end = index;
        else if (!isLast && isJson && written.includes('\\', 1)) end = index + written.lastIndexOf('\\');
        break;
      }
      const placeholder = `<${name}>`;
      const entry = entries.get(placeholder);
      const plain = text.slice(copied, index);
      output += plain;
      passed += plain;
      copied = index;
      let link: Link | undefined;
      if (entry && isSecret(entry)) {
        links.add(unescaped(passed));
        passed = '';
        const after = text.slice(index + written.length, index + written.length + LINK_REACH);
        // A password's host follows it.
        if (!isLast && after.length < LINK_REACH && !/\s/.test(after) && links.linkAround('')) {
          end = index;
          break;
        }
        link = links.linkAround(unescaped(after).replace(PLACEHOLDER, (next) => asInLink(entries.get(next))));
      }
      output += replace({ placeholder, written, entry, link });
      passed += asInLink(entry);
      copied = index + written.length;
      pattern.lastIndex = copied;
    }
    const rest = text.slice(copied, end);
    passed += rest;
    held = text.slice(end);
    return output + rest;
  };
}

/** A link's host may itself be hidden, as an IP address is. */
function asInLink(entry: Entry | undefined): string {
  return entry && !isSecret(entry) ? entry.value : MASK;
}

/** Also takes a piece of a JSON text, which the parser would not. */
function unescapeJson(text: string): string {
  return text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (written) => JSON.parse(`"${written}"`));
}
