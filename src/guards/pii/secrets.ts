import { ESCAPE, eachMatch, type Finding, follows, matchesAt } from './finding.ts';

/** Each vendor's prefix, and what follows it. */
const VENDOR_TOKENS: readonly (readonly [prefix: string, body: string])[] = [
  ['sk-', '[\\w-]{20,}'], // OpenAI, Anthropic, OpenRouter, DeepSeek
  ['[sr]k_(?:live|test)_|whsec_', '[A-Za-z\\d]{16,}'], // Stripe
  ['gh[pousr]_|github_pat_', '\\w{30,}'],
  ['glpat-', '[\\w-]{20,}'],
  ['xox[abeprs]-|xapp-', '[\\w-]{20,}'], // Slack
  ['AIza|GOCSPX-|ya29\\.', '[\\w-]{28,}'], // Google
  ['gsk_|xai-|pplx-|csk-|hf_|r8_|npm_|sbp_', '[A-Za-z\\d]{30,}'],
  ['nvapi-|pypi-|lgw_', '[\\w-]{40,}'], // The last is this gateway's own.
  ['dop_v1_|shpat_|dapi', '[a-f\\d]{32,}'], // DigitalOcean, Shopify, Databricks
  ['SG\\.', '[\\w-]{20,24}\\.[\\w-]{40,}'], // SendGrid
];
const AWS_KEY_ID = ['A[KS]IA', '[A-Z\\d]{16}(?![A-Za-z\\d])'] as const;
const JWT = ['eyJ', '[\\w-]{8,}\\.[\\w-]{2,}\\.[\\w-]*'] as const;

const TOKEN = new RegExp(
  [...VENDOR_TOKENS, AWS_KEY_ID, JWT]
    .map(([prefix, body]) => `(?:${prefix})(?<=(?:^|[^\\w-]|${ESCAPE})(?:${prefix}))${body}`)
    .join('|'),
  'g',
);
/** What documentation writes where a secret would stand. */
const STAND_IN = /your[_-]|[_-]here$|[xX*.]{6}$|^[xX*.]+$/i;
const TEMPLATE = /^[$%]\w+%?$|\$[{(]|\{\w*\}|\{\{|^<.*>|<[A-Z\d_]+>|^\[.*\]$/;

export function findTokens(text: string, findings: Finding[]): void {
  eachLongWord(text, (from, to) => {
    const offset = Math.max(0, from - LONGEST_ESCAPE);
    eachMatch(TOKEN, text.slice(offset, to), ({ 0: token, index }) => {
      // Names such as the style `sk-folding-cube-container` have no digit and no long run.
      if (STAND_IN.test(token) || !/\d|[A-Za-z]{20}/.test(token)) return;
      const type = /^A[KS]IA/.test(token) ? 'AWS_KEY' : token.startsWith('eyJ') ? 'JWT' : 'API_KEY';
      findings.push({ type, start: offset + index, end: offset + index + token.length });
    });
  });
}

const SHORTEST_TOKEN = 20;
const LONGEST_ESCAPE = 4;
const IN_TOKEN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

function isInToken(code: number): boolean {
  return code < 128 && IN_TOKEN[code] === 1;
}

/** Looks at every twentieth character and backwards from there, which skips most of an ordinary text. */
function eachLongWord(text: string, visit: (start: number, end: number) => void): void {
  for (let start = 0; start + SHORTEST_TOKEN <= text.length; ) {
    let end = start + SHORTEST_TOKEN;
    let first = end;
    while (first > start && isInToken(text.charCodeAt(first - 1))) first--;
    if (first > start) start = first;
    else {
      while (end < text.length && isInToken(text.charCodeAt(end))) end++;
      visit(start, end);
      start = end;
    }
  }
}

const URL_PASSWORD = /:\/\/[^\s:/"'<>\\]{0,128}:(?!\d{1,5}[/?,;])([^\s/"'`<>\\]{1,256}|[\w+=/]{1,256})@(?=[\w[$/{])/g;
const NAMES_A_PASSWORD = /^(?:pass|password|passwd|passwort|pwd?|foo|bar|xyz|port\/.*)$/i;

export function findUrlPasswords(text: string, findings: Finding[]): void {
  eachMatch(URL_PASSWORD, text, ({ 0: match, 1: password = '', index }) => {
    if (NAMES_A_PASSWORD.test(password) || STAND_IN.test(password) || TEMPLATE.test(password)) return;
    const end = index + match.length - 1;
    findings.push({ type: 'API_KEY', start: end - password.length, end });
  });
}

const SECRET_NAME =
  /(?:pass(?:wor[dt]|wd|phrase)?|secret|token|key)(?=[\\"' ]{0,5}[:=] {0,3}\S{6})|b(?:earer|asic)(?= \S{16})/gi;
const KEY_OF_A_SECRET = /(?<=(?:api|access|secret|account|private|master|auth)[_-]?)key/iy;
const ASSIGNED = /(?:\\?["'])?( {0,3}[:=] {0,3})(?:\\?["']([^\s"'\\]{8,512})\\?["']|([^\s"'`\\;&,]{8,512}))/y;
const CREDENTIAL = / [\w.~+/-]{16,}=*/y;
const CODE = /[([]|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+\W*$|^[A-Z\d]+(?:_[A-Z\d]+)+$|:\/\/|^[.~]?\/[a-z]+\d?\//;

/** Values that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, `Bearer ...`. */
export function findNamedSecrets(text: string, findings: Finding[]): void {
  eachMatch(SECRET_NAME, text, ({ 0: written, index }) => {
    const name = written.toLowerCase();
    const after = index + name.length;
    if (name === 'bearer' || name === 'basic') {
      if (name === 'basic' && !follows(/authorization/i, text, index, 24)) return;
      if (!matchesAt(CREDENTIAL, text, after) || !looksRandom(text.slice(after + 1, CREDENTIAL.lastIndex))) return;
      findings.push({ type: 'API_KEY', start: after + 1, end: CREDENTIAL.lastIndex });
      return;
    }
    if (name === 'key' && !matchesAt(KEY_OF_A_SECRET, text, index)) return;
    if (name === 'pass' && text[index - 1] !== '_') return;
    if (written === name.toUpperCase() && name.startsWith('pass') && findPasswordVariable(text, after, findings))
      return;
    ASSIGNED.lastIndex = after;
    const [assignment, operator, quoted, bare] = ASSIGNED.exec(text) ?? [];
    const value = quoted ?? bare;
    if (!assignment || !value || STAND_IN.test(value) || TEMPLATE.test(value) || CODE.test(value)) return;
    // Without quotes, `password = hashed256` is code, where `PASSWORD=hashed256` is a setting.
    const isSetting = quoted !== undefined || operator === '=' || written === name.toUpperCase();
    const isPassword = isSetting && name.startsWith('pass') && /\d/.test(value) && /[A-Za-z]/.test(value);
    const isAws = value.length === 40 && follows(/aws|secret_?access/i, text, after, 32);
    if (!isPassword && !isAws && !(value.length >= (isSetting ? 16 : 24) && looksRandom(value))) return;
    const start = after + assignment.lastIndexOf(value);
    findings.push({ type: isAws ? 'AWS_KEY' : 'API_KEY', start, end: start + value.length });
  });
}

const VARIABLE_VALUE = /=(["']?)([^\s"'`\\]{6,256})\1(?=\s|\\[nr]|["']|$)/y;
const NO_PASSWORD =
  /^(?:true|false|undefined|password|changeme|postgres)$|^[\w.]+[([].*[)\]]$|^[\w.]+[([]$|^[$=]|^process\.|^[.~]?\/|[,;)]$/i;

/** In `DB_PASSWORD=...`, as a .env file or a shell has it, the value needs no digits and may hold any sign. */
function findPasswordVariable(text: string, at: number, findings: Finding[]): boolean {
  VARIABLE_VALUE.lastIndex = at;
  const [, quote = '', value] = VARIABLE_VALUE.exec(text) ?? [];
  if (!value || NO_PASSWORD.test(value) || STAND_IN.test(value) || TEMPLATE.test(value)) return false;
  const start = at + 1 + quote.length;
  findings.push({ type: 'API_KEY', start, end: start + value.length });
  return true;
}

/** Identifiers have a number or two, where generated values have digits all through them. */
function looksRandom(value: string): boolean {
  return /(?:[A-Za-z]\d.*){2}/.test(value.slice(0, 128)) && !STAND_IN.test(value);
}
