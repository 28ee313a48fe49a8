import { ESCAPE, eachMatch, type Finding } from './finding.ts';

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
/** As in a kubeconfig file. */
const ENCODED_PEM = ['LS0tLS1CRUdJTi', '[A-Za-z\\d]{64,}'] as const;

/** One minus may lead, as in a diff or in `${KEY:-...}`. */
const TOKEN = new RegExp(
  [...VENDOR_TOKENS, AWS_KEY_ID, JWT, ENCODED_PEM]
    .map(([prefix, body]) => `(?:${prefix})(?<=(?:^|[^\\w-]|${ESCAPE})-?(?:${prefix}))${body}`)
    .join('|'),
  'g',
);
/** What documentation writes where a secret would stand. */
const STAND_IN = /your[_-]|[_-]here$|[xX*.]{6}$|^[xX*.]+$/i;
const TEMPLATE = /^[$%]\w+%?$|^\$\(|\$\(\w+\)|\$\{|\{\w*\}|\{\{|^<.*>|<[A-Z\d_]+>|^\[.*\]$/;

export function isStandIn(value: string): boolean {
  return STAND_IN.test(value) || TEMPLATE.test(value);
}

function typeOf(token: string): string | undefined {
  if (token.startsWith(ENCODED_PEM[0])) return atob(token.slice(0, 64)).includes('PRIVATE') ? 'PRIVATE_KEY' : undefined;
  // Names such as the style `sk-folding-cube-container` have no digit and no long run.
  if (STAND_IN.test(token) || !/\d|[A-Za-z]{20}/.test(token)) return undefined;
  return /^A[KS]IA/.test(token) ? 'AWS_KEY' : token.startsWith(JWT[0]) ? 'JWT' : 'API_KEY';
}

export function findTokens(text: string, findings: Finding[]): void {
  eachLongWord(text, (from, to) => {
    const offset = Math.max(0, from - LONGEST_ESCAPE);
    eachMatch(TOKEN, text.slice(offset, to), ({ 0: token, index }) => {
      const type = typeOf(token);
      if (type) findings.push({ type, start: offset + index, end: offset + index + token.length });
    });
  });
}

const SHORTEST_TOKEN = 20;
const LONGEST_ESCAPE = 16;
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

const URL_PASSWORD =
  /:(?:\/\/|\\\/\\\/)[^\s:/"'<>\\]{0,128}:(?!\d{1,5}[/?,;])([^\s/"'`<>\\]{1,256}|[\w+=/]{1,256})@(?=[\w[$/{])/dg;
const WEBHOOK =
  /:\/\/(?:hooks\.slack\.com\/services\/\w{1,16}\/\w{1,16}\/|discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/|api\.telegram\.org\/bot|(?=[a-f\d]{32,64}@))([\w:-]{20,128})/dg;
/** Each pattern's group is the secret. Its clue is quicker to look for. */
const IN_ADDRESSES: readonly (readonly [clue: string, pattern: RegExp])[] = [
  ['@', URL_PASSWORD],
  ['://', WEBHOOK],
  ['@tcp(', /\w:([^\s:"'`]{1,128})@tcp\(/dg], // Go's MySQL driver
  ['curl ', / (?:-u|--user) ["']?[\w.@-]{1,64}:(?!\d{1,5}\s)([^\s"'`\\]{6,128})/dg],
];
const NAMES_A_PASSWORD = /^(?:pass|password|passwd|passwort|pwd?|foo|bar|xyz|%[sv]|port\/.*)$/i;

export function findAddressSecrets(text: string, findings: Finding[]): void {
  for (const [clue, pattern] of IN_ADDRESSES) {
    if (!text.includes(clue)) continue;
    eachMatch(pattern, text, ({ 1: secret = '', indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      if (!NAMES_A_PASSWORD.test(secret) && !isStandIn(secret)) findings.push({ type: 'API_KEY', start, end });
    });
  }
}
