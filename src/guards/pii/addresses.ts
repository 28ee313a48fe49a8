import { isIPv4, isIPv6 } from 'node:net';
import { ESCAPE, eachMatchAt, type Finding, follows, matchesAt, startsWord } from './finding.ts';

const LETTER = 'A-Za-zÀ-ÖØ-öø-ɏ';
const ESCAPED_LETTER = String.raw`\\u0(?:0[C-Fc-f]|1[\dA-Fa-f])[\dA-Fa-f]`;
/** Before a bracket, an unusual one is a method, as in `a@b.dot(c)`. */
const TOP_LEVEL = String.raw`(?:xn--[a-z\d]{2,24}|com|org|net|de|(?:[A-Za-z][a-z]{1,23}|[A-Z]{2,24})(?!\())`;
const AT_DOMAIN = new RegExp(
  `(?:@|%40)((?:(?:[${LETTER}\\d-]|${ESCAPED_LETTER}){1,63}\\.){1,8}${TOP_LEVEL})(?![${LETTER}\\d])`,
  'y',
);
const MAILBOX = new RegExp(
  `(?<=((?:${ESCAPED_LETTER}|[${LETTER}\\d_])(?:${ESCAPED_LETTER}|[${LETTER}\\w.+'-]){0,63}))`,
  'y',
);
const AFTER_ESCAPE = new RegExp(`(?<=${ESCAPE})`, 'y');
/** A string's prefix, as in Python's `f'ann@acme.de'`, is no part of the name as the `o'` of `o'neill` is. */
const STRING_PREFIX = /^[bfru]{1,2}'/;
const CODE_MAILBOX = /^(?:git|hg|this|super|return)$/;
const VERSION_OR_FILE = /^v?\d+\.[\dx]|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|s?css|html|patch|tgz|service)$/i;
const URL_USER = /(?<=:\\?\/\\?\/[^\s/:,"']{0,64}:[^\s/,"']{0,128})|(?<=:\/\/)(?![^\s/:]{1,128}:[^\s/]{1,128}@)/y;
const REMOTE_PATH = /:[\w~.-]{0,64}\//y;

export function findEmails(text: string, findings: Finding[]): void {
  function visit({ 0: match, 1: domain = '', index: at }: RegExpExecArray): void {
    const start = mailboxStart(text, at);
    const end = at + match.length;
    if (start === at || CODE_MAILBOX.test(text.slice(start, at)) || VERSION_OR_FILE.test(domain)) return;
    if (matchesAt(URL_USER, text, start) || matchesAt(REMOTE_PATH, text, end)) return;
    findings.push({ type: 'EMAIL', start, end });
  }
  for (const sign of ['@', '%40']) eachMatchAt(sign, AT_DOMAIN, text, visit);
}

function mailboxStart(text: string, at: number): number {
  MAILBOX.lastIndex = at;
  const mailbox = MAILBOX.exec(text)?.[1] ?? '';
  const start = at - mailbox.length;
  for (let skipped = 1; skipped < Math.min(6, mailbox.length); skipped++) {
    if (matchesAt(AFTER_ESCAPE, text, start + skipped)) return start + skipped;
  }
  return start + (STRING_PREFIX.exec(mailbox)?.[0].length ?? 0);
}

const DOTTED_QUAD = /\.(?<=(\d{1,3})\.)\d{1,3}\.\d{1,3}\.\d{1,3}(?!\w|\.\d)/y;
/** This machine, link-local, the documentation ranges, multicast, masks, and whole networks. */
const NOBODY_V4 = /^(?:0|127|169\.254|192\.0\.2|198\.51\.100|203\.0\.113|22[4-9]|23\d|255)\.|\.0$/;
/** Object identifiers of cryptography and SNMP. */
const OID = /^1\.3\.(?:6|14|36|101|132)\./;
const VERSION_LEAD = /(?:\b(?:version|ver|v|release|build|section|sec|chapter)\W{0,5}|§ ?|\d\.)$/i;
const PRODUCT_LEAD = /(?:[A-Z]\w+\/|[=~^<>]=|[~^]|\w-)$/;
/** A line of `pip list` or of a Gemfile.lock. */
const PACKAGE_LINE = /(?<=(?:^|\n) {0,8}[A-Za-z][\w.-]{0,40} {1,40}\(?)[\d.]+(?:\)?\r?(?:\n|$)|-[a-z])/y;
const PORT_OR_LOG = /:\d{2,5}\b| - \S+ \[| port /y;
const LOW = 30;
const NETWORK_WORDS = /(?:\b|_)(?:ip|ipv4|host|addr|address|adresse|ping|ssh|gateway|dns)|server|:\/\/$/i;

export function findIpv4(text: string, findings: Finding[]): void {
  eachMatchAt('.', DOTTED_QUAD, text, ({ 0: rest, 1: first = '', index }) => {
    const address = first + rest;
    const start = index - first.length;
    if (!isIPv4(address) || NOBODY_V4.test(address) || OID.test(address) || !startsWord(text, start)) return;
    if (!readsAsVersion(address, text, start)) findings.push({ type: 'IPV4', start, end: start + address.length });
  });
}

function readsAsVersion(address: string, text: string, start: number): boolean {
  if (follows(VERSION_LEAD, text, start, 16)) return true;
  const [major = 0, minor = 0, ...rest] = address.split('.').map(Number);
  if ((major >= LOW && minor >= LOW) || matchesAt(PORT_OR_LOG, text, start + address.length)) return false;
  if (follows(PRODUCT_LEAD, text, start, 16)) return true;
  if (major === 10 || major >= LOW || minor >= LOW || follows(NETWORK_WORDS, text, start, 24)) return false;
  // Low numbers such as 4.2.1.3 are nearly always a version or a section of a standard.
  return rest.every((octet) => octet < LOW) || matchesAt(PACKAGE_LINE, text, start);
}

const COLON_GROUPS = /:[\da-f]{0,4}:[\da-f:]{1,34}(?:\.\d{1,3}){0,3}/iy;
const FIRST_GROUP = /(?<=([\da-f]{1,4}))/iy;
const NOBODY_V6 = /^(?:2001:0?db8|3fff|ff0\w|0+):/i;
const GOES_ON = /\w/y;

export function findIpv6(text: string, findings: Finding[]): void {
  eachMatchAt(':', COLON_GROUPS, text, ({ 0: rest, index }) => {
    FIRST_GROUP.lastIndex = index;
    const first = FIRST_GROUP.exec(text)?.[1];
    const labelled = !first || !startsWord(text, index - first.length);
    // In `addr:2a02:...` the first colon belongs to the label.
    const start = labelled ? index + 1 : index - first.length;
    const address = text.slice(start, index + rest.length).replace(/(?<!:):$/, '');
    const end = start + address.length;
    if (!isIPv6(address) || NOBODY_V6.test(address) || matchesAt(GOES_ON, text, end)) return;
    // Slices, C++ names and fingerprints parse as addresses too, but have few or short groups.
    const groups = address.split(':').filter(Boolean);
    if (address.startsWith(':') || groups.length < 3 || !/\d/.test(address) || !/\w{4}/.test(address)) return;
    findings.push({ type: 'IPV6', start, end });
  });
}
