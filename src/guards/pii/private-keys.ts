import { eachMatch, type Finding, matchesAt } from './finding.ts';

const LABEL = '[A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const BEGIN = new RegExp(`-----BEGIN ${LABEL}`, 'g');
const END = new RegExp(`-----END ${LABEL}`, 'y');
/** Base64 and line breaks, real or escaped, after the headers of an encrypted key. */
const BODY = /(?:[\s\\rn]{1,20}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}){0,3}[A-Za-z\d+/=\s\\]*/y;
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
    } else findLines(text, bodyStart, findings);
  });
}

/**
 * A key that is cut short, or that an agent's file reader has numbered, is hidden line by line. As one value it would
 * carry the line numbers along into the file that the agent writes.
 */
function findLines(text: string, from: number, findings: Finding[]): void {
  LINE.lastIndex = from;
  let afterFullLine = false;
  for (let line = LINE.exec(text); line; line = LINE.exec(text)) {
    const { length } = line[2] ?? '';
    if (length < FULL_LINE && !afterFullLine) return;
    findings.push({ type: 'PRIVATE_KEY', start: LINE.lastIndex - length, end: LINE.lastIndex });
    afterFullLine = length >= FULL_LINE;
  }
}
