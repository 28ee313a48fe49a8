/** Takes the noise out of what a command printed. A line of no known kind stays as it is. */
import { stripVTControlCharacters } from 'node:util';
import { tryParseJson } from '../../core/json.ts';
import { isErrorLine, pathsIn } from './essentials.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** Lines that say only that all is well, by what a run of them is called. */
const ROUTINE: Readonly<Record<string, RegExp>> = {
  'passing tests': anyOf(
    /^\s*(?:[✓✔√] |ok \d+ |PASS |--- PASS: |=== (?:RUN|PAUSE|CONT) |# Subtest: )/,
    / \.\.\. ok$| PASSED(?: +\[ *\d+%\])?$/,
    // pytest's dots, and CTest.
    /^(?:\S+\.py )?\.+ +\[ *\d+%\]$/,
    /^ +Start +\d+: |^ *\d+\/\d+ Test +#\d+: .* Passed /,
  ),
  progress: anyOf(
    /^\s*(?:Compiling|Checking|Download(?:ing|ed)|Collecting|Fetching|Unpacking|Using cached|Get:\d+) /,
    /^\s*(?:Requirement already satisfied:|go: downloading|npm (?:http|timing|verbose|silly)) /,
    /^-- (?:Detecting|Check|Looking for|Performing Test) /,
    /^\s*(?:\[ *\d+%\]|\[\d+\/\d+\]|━+) |^[\w :]{1,40}: +\d+% \(\d+\/\d+\)/,
  ),
  'the debug log': /^[\d\s:.,TZ/+[\]-]{8,40}(?:DEBUG|TRACE)\b/i,
};
const LOG_LINE = /^[\d\s:.,TZ/+[\]-]{8,40}INFO\b/i;
const FRAME = /^\s+(?:at|\d+:) /;
const LIBRARY_FRAME = anyOf(
  /^\s+at .*(?:\bnode:|node_modules|\/rustc\/|\.cargo\/registry)/,
  /^\s+at (?:java|jdk|org\.junit)\./,
  /^\s+\d+: (?:<.* as )?(?:core|std|alloc|__rustc)::/,
);
const DIFF = /^(?:diff --git |@@ -\d)/m;
const MIN_RUN = 3;

/** Says the same in fewer tokens. */
const SHORTENINGS: readonly (readonly [RegExp, string])[] = [
  // TAP's details of a test that passed.
  [/^( *ok \d+ .*)\n *---\n(?: *(?:duration_ms|type): .*\n)+ *\.\.\.$/gm, '$1'],
  [/^(commit [\da-f]{12})[\da-f]{28}(.*)\nAuthor: (.*)\nDate: +(.*)\n\n {4}/gm, '$1$2, $3, $4: '],
  [/^( \S+) +\| +(\d+) [+-]+$/gm, '$1 | $2'],
  [/^ {2}\(use "git .*\)\n/gm, ''],
  [/^([=─━_-])\1{9,}$/gm, '$1$1$1'],
  [/\n{3,}/g, '\n\n'],
];

function withoutRepeatedAuthors(log: string): string {
  let last: string | undefined;
  return log.replace(/^(commit [\da-f]{40}.*\nAuthor: )(.*)/gm, (_, head: string, author: string) => {
    const shown = author === last ? 'same author' : author;
    last = author;
    return head + shown;
  });
}

/** A terminal shows only what was written last over a line. */
function asShown(line: string): string[] {
  const drafts = line.split('\r').filter((draft) => draft.trim());
  const last = drafts.pop() ?? '';
  return [...drafts.filter((draft) => isErrorLine(draft) || pathsIn(draft).some((path) => !last.includes(path))), last];
}

/** Names each line's kind, if it has one. Lines of one kind in a row are folded. */
function lineKinds(): (line: string) => string | undefined {
  const shownFrames = new Set<string>();
  let inStack = false;
  return (line) => {
    const opensStack = !inStack;
    inStack = FRAME.test(line);
    if (!LIBRARY_FRAME.test(line)) {
      return isErrorLine(line) ? undefined : Object.keys(ROUTINE).find((kind) => ROUTINE[kind]?.test(line));
    }
    if (shownFrames.has(line) || !(opensStack || isErrorLine(line))) return 'library stack frames';
    shownFrames.add(line);
    return undefined;
  };
}

function runsOf<Key>(lines: readonly string[], keyOf: (line: string) => Key): { key: Key; lines: string[] }[] {
  const runs: { key: Key; lines: string[] }[] = [];
  for (const line of lines) {
    const key = keyOf(line);
    const last = runs.at(-1);
    if (last && last.key === key) last.lines.push(line);
    else runs.push({ key, lines: [line] });
  }
  return runs;
}

function fold(lines: readonly string[]): string[] {
  const named = new Set<string>();
  function note(hidden: readonly string[], what: string): readonly string[] {
    const paths = [...new Set(hidden.flatMap(pathsIn))].filter((path) => !named.has(path));
    const text = `[${hidden.length} lines ${what}${paths.length ? `: ${paths.join(' ')}` : ''}]`;
    for (const path of paths) named.add(path);
    return hidden.length > 1 && text.length < hidden.join('\n').length ? [text] : hidden;
  }
  function foldRepeats([first = '', ...rest]: readonly string[]): readonly string[] {
    if (rest.length < MIN_RUN) return [first, ...rest];
    if (rest.every((line) => line === first)) return [first, `[${rest.length} more times]`];
    return [first, ...note(rest.slice(0, -1), 'that differ only in numbers'), ...rest.slice(-1)];
  }
  const shapeOf = (line: string): string =>
    LOG_LINE.test(line) && !isErrorLine(line) ? line.replace(/\d+/g, '0') : line;
  return runsOf(lines, lineKinds()).flatMap(({ key, lines }) =>
    key ? note(lines, `of ${key}`) : runsOf(lines, shapeOf).flatMap((run) => foldRepeats(run.lines)),
  );
}

/** Not by parsing and printing, which would round long numbers and drop repeated keys. */
export function compactJson(text: string): string | undefined {
  // No JSON string holds a line break, so what follows one is layout.
  return /^\s*[[{]/.test(text) && tryParseJson(text) !== undefined ? text.replace(/\r?\n[ \t]*/g, '') : undefined;
}

export function quieten(text: string): string {
  const plain = stripVTControlCharacters(text);
  // A diff is a file's own text, whatever printed it.
  const diffStart = DIFF.exec(plain)?.index ?? plain.length;
  const shown = plain.slice(0, diffStart).split('\n').flatMap(asShown);
  const tidy = SHORTENINGS.reduce(
    (sofar, [pattern, short]) =>
      sofar.replace(pattern, (long) => (isErrorLine(long) ? long : long.replace(pattern, short))),
    withoutRepeatedAuthors(shown.map((line) => line.trimEnd()).join('\n')),
  );
  return fold(tidy.split('\n')).join('\n') + plain.slice(diffStart);
}
