/** Values that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, `Bearer ...`. */
import { eachMatch, type Finding, follows, matchesAt } from './finding.ts';
import { isStandIn } from './secrets.ts';

const NAME = /pass(?:wor[dt]|wd|phrase)?|pwd|kennwort|secret|token|key|auth|sessionid|sig(?==)|bearer|basic/gi;
const PASSWORD = /^(?:pass|pwd|kennwort)/i;
/** Words that also name harmless things count only after these. */
const QUALIFIERS: Readonly<Record<string, RegExp>> = {
  key: /(?<=(?:api|access|secret|account|private|master|auth|encryption|signing|license)[_-]?)/iy,
  pass: /(?<![A-Za-z])|(?<=DB|db)/y,
  pwd: /(?<=[\w;])(?<!OLD)/y,
  sig: /(?<=[?&])/y,
};
const KEY_VARIABLE = /(?<=[A-Z]_)(?<!(?:PUBLIC|PUBLISHABLE|SITE|CACHE|STORAGE|IDEMPOTENCY)_)KEY/y;
const PAGING = /(?<=(?:page|next|continuation|sync)[_-]?)token/iy;

const SUFFIX = /(?:_(?:\d{1,2}|base|prod(?:uction)?|live|staging|dev|test|old|new))?/iy;
const OPERATOR = new RegExp(
  [
    String.raw`(?:\\?["']\]?)?[ \t]{0,40}(?::[=-]|=>|[:=])[ \t]{0,3}`,
    String.raw`"?\r?\n {1,40}value: `, // Kubernetes
    String.raw`>(?=[^\s<]{6,512}</)`,
    "(?<=--[a-zA-Z-]{5,24}) (?!-)|(?<=PASSWORD) (?=')", // A command's option, and SQL
  ].join('|'),
  'y',
);
const VALUE =
  /"((?:[^"\\\n]|\\.){6,512})"|'([^'\n]{6,512})'|\\"([^"\\\n]{6,512})\\"|((?:[^\s"'`\\]|\\[^\snrt"'\\]){6,512})/y;
/** A variable's value may hold any sign. Any other ends where the code or the URL around it goes on. */
const AFTER_VARIABLE = /[;&]\w+=|;$/;
const AFTER_VALUE = /[;&,]|<\/|[)}\].]{1,4}(?:[;,]|$)/;
const LINE_END = /[ \t]*(?:$|[\r\n#]|\\[rn])/y;

const REFERENCE = /^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+\W*$|^[A-Z\d]+(?:_[A-Z\d]+)+$|:\/\/|^[.~]?\/[a-z]+\d?\//;
const EXPRESSION = /[([]|^(?:Uint8|Base64)/;
const ARGUMENT = /\w{0,32}(?:pass|pwd)\w{0,32}[,)]/iy;
const NO_PASSWORD =
  /^(?:false|undefined|string|required|password|changeme|postgres|secret)$|^[\w.]+[([](?:.*[)\]],?)?$|^[$=]|^process\.|^[.~]?\/|^[\w.]+[,)]$/i;
const LABEL = /^\D*(?:[ _/-](?:password|secret)|password[ _-])\D*$/i;

interface Assignment {
  readonly name: string;
  readonly operator: string;
  readonly value: string;
  readonly start: number;
  readonly isQuoted: boolean;
  /** `NAME=value`, as a .env file or a shell has it. */
  readonly isVariable: boolean;
}

export function findNamedSecrets(text: string, findings: Finding[]): void {
  eachMatch(NAME, text, ({ 0: name, index }) => {
    const after = index + name.length;
    if (text[after] === ' ' && findCredential(text, name, index, findings)) return;
    const assignment = assignmentAt(text, name, after);
    if (!assignment || !namesASecret(text, name, index) || isStandIn(assignment.value)) return;
    const { value, start } = assignment;
    const isAws = /^[A-Za-z\d/+]{40}$/.test(value) && follows(/aws|secret_?access/i, text, after, 32);
    if (!isAws && !holdsASecret(assignment, text)) return;
    findings.push({ type: isAws ? 'AWS_KEY' : 'API_KEY', start, end: start + value.length });
    NAME.lastIndex = start + value.length;
  });
}

const CREDENTIAL = / [\w.~+/-]{16,}=*/y;

function findCredential(text: string, scheme: string, at: number, findings: Finding[]): boolean {
  const start = at + scheme.length + 1;
  if (!matchesAt(CREDENTIAL, text, start - 1) || !looksRandom(text.slice(start, CREDENTIAL.lastIndex))) return false;
  if (scheme.toLowerCase() !== 'bearer' && !follows(/authorization/i, text, at, 24)) return false;
  findings.push({ type: 'API_KEY', start, end: CREDENTIAL.lastIndex });
  return true;
}

function namesASecret(text: string, name: string, at: number): boolean {
  const qualifier = QUALIFIERS[name.toLowerCase()];
  return qualifier ? matchesAt(qualifier, text, at) || matchesAt(KEY_VARIABLE, text, at) : !matchesAt(PAGING, text, at);
}

function assignmentAt(text: string, name: string, after: number): Assignment | undefined {
  matchesAt(SUFFIX, text, after);
  if (!matchesAt(OPERATOR, text, SUFFIX.lastIndex)) return undefined;
  VALUE.lastIndex = OPERATOR.lastIndex;
  const [written, double, single, escaped, bare = ''] = VALUE.exec(text) ?? [];
  if (!written) return undefined;
  const operator = text.slice(SUFFIX.lastIndex, OPERATOR.lastIndex);
  const isVariable = operator === '=' && name === name.toUpperCase();
  const quoted = double ?? single ?? escaped;
  const value = quoted ?? bare.split(isVariable ? AFTER_VARIABLE : AFTER_VALUE, 1).join('');
  const start = OPERATOR.lastIndex + written.indexOf(value);
  return { name, operator, value, start, isQuoted: quoted !== undefined, isVariable };
}

function holdsASecret({ name, operator, value, start, isQuoted, isVariable }: Assignment, text: string): boolean {
  const isPassword = PASSWORD.test(name);
  const isYaml = operator.includes(':') && matchesAt(LINE_END, text, start + value.length);
  const isComposeVariable = isYaml && name === name.toUpperCase() && !REFERENCE.test(value);
  // A person chose this one, so it needs no digits. In `"PASSWORD=" + x + "`, the quotes hold code.
  if ((isVariable || isComposeVariable) && (isPassword || name === 'SECRET') && !NO_PASSWORD.test(value)) {
    return value.length >= 6 && !(isQuoted && (LABEL.test(value) || /^[\s,;)]|\s$/.test(value)));
  }
  if (value.length < 8 || /\s/.test(value) || REFERENCE.test(value)) return false;
  if (!isQuoted && !isVariable && (EXPRESSION.test(value) || matchesAt(ARGUMENT, text, start))) return false;
  // Without quotes, `password = hashed256` is code, where `password=hashed256` is a setting, and so is a line of YAML.
  const isSetting = isQuoted || isYaml || !/[:=]\s/.test(operator) || name === name.toUpperCase();
  if (isPassword) return /\d/.test(value) && /[A-Za-z]/.test(value) && (isSetting || looksRandom(value));
  return value.length >= (isSetting ? 16 : 24) && looksRandom(value);
}

/** Identifiers have words and a number or two, where generated values have digits or capitals all through them. */
function looksRandom(value: string): boolean {
  const head = value.slice(0, 128);
  const hasFewWords = () =>
    /(?:[a-z][A-Z].*){3}/.test(head) && head.replace(/[a-z]{3,}/g, '').length > 0.6 * head.length;
  return (/(?:[A-Za-z]\d.*){2}/.test(head) || (head.length >= 16 && hasFewWords())) && !isStandIn(value);
}
