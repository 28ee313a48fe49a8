import { eachMatch, type Finding, matchesAt } from './finding.ts';

const HEADER = '(?:Proc-Type|DEK-Info|Version|Comment): ';
const LABEL = '[A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const BEGIN = new RegExp(`-----BEGIN ${LABEL}`, 'g');
const END = new RegExp(`-----END ${LABEL}`, 'y');
/** Base64 and line breaks, real or escaped, after the headers of an encrypted key. */
const BODY = new RegExp(String.raw`(?:[\s\\rn]{1,20}${HEADER}[^\n\\]{1,100}){0,3}[A-Za-z\d+/=\s\\]*`, 'y');
/** The same headers and the empty line after them, each behind a margin. */
const PREAMBLE = new RegExp(String.raw`(?:\r?\n.{0,80}${HEADER}.{1,100}){0,3}(?:\r?\n[^\nA-Za-z]{0,12}(?=\n))?`, 'y');
/** The next line's base64, after a line number, a diff mark or quotes. */
const LINE =
  /[^\n\\]{0,8}(?:\\r)?(?:\\n[^\n\\]{0,6}\n|\n|\\n)([^\n\\]{0,80}?)(?<![A-Za-z\d+/])([A-Za-z\d+/]{2,}=*)(?=["',;+ \r]{0,6}(?:\n|\\[rn]|$))/y;
/** A line number or a diff's plus before the last line, which pass for base64. */
const MARGIN = /\n *(?:\d+[\t ]+|\+ *)$/;
const FULL_LINE = 40;

export function findPrivateKeys(text: string, findings: Finding[]): void {
  eachMatch(BEGIN, text, ({ 0: header, index: start }) => {
    const bodyStart = start + header.length;
    matchesAt(BODY, text, bodyStart);
    const body = text.slice(bodyStart, BODY.lastIndex);
    if (matchesAt(END, text, BODY.lastIndex) && /[A-Za-z\d+/]{16}/.test(body) && !MARGIN.test(body.slice(-16))) {
      findings.push({ type: 'PRIVATE_KEY', start, end: END.lastIndex });
    } else findLines(text, bodyStart, text[start - 1] === '+', findings);
  });
}

/**
 * A key that is cut short, or that an agent's file reader has numbered, is hidden line by line. As one value it would
 * carry the line numbers along into the file that the agent writes.
 */
function findLines(text: string, from: number, isAdded: boolean, findings: Finding[]): void {
  matchesAt(PREAMBLE, text, from);
  LINE.lastIndex = PREAMBLE.lastIndex;
  let afterFullLine = false;
  for (let line = LINE.exec(text); line; line = LINE.exec(text)) {
    // A diff's plus passes for base64.
    const length = (line[2] ?? '').length - Number(isAdded && !line[1]);
    if (length < FULL_LINE && !afterFullLine) return;
    findings.push({ type: 'PRIVATE_KEY', start: LINE.lastIndex - length, end: LINE.lastIndex });
    afterFullLine = length >= FULL_LINE;
  }
}
