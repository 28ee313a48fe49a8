import { countrySpecs, ValidationErrorsIBAN, validateIBAN } from 'ibantools';
import { eachMatch, type Finding, follows, matchesAt, startsWord } from './finding.ts';
import { phoneLength } from './phones.ts';

/** Digits with the separators that people put between them. Only these stretches are looked at any closer. */
const NUMERIC_RUN = /\d[\d ()./-]{5}[\d ()./-]*\d/g;
const GROUP = /\+?\(?\d+/g;
/** Part of a decimal, a UUID, a hash or a name. */
const CONTINUES = /(?<=\d[.]|[\da-f]{4}-|[_#$\\])/iy;

const KINDS: readonly (readonly [type: string, lengthAt: (text: string, at: number) => number])[] = [
  ['CARD', cardLength],
  ['SSN', ssnLength],
  ['PHONE', phoneLength],
];

/** The spaces and dashes that word processors and web pages put into numbers. */
const TYPOGRAPHIC = /[\u00a0\u2007\u2009\u202f\u2010-\u2013]/g;

export function findNumbers(written: string, findings: Finding[]): void {
  const text = written.replace(TYPOGRAPHIC, (sign) => (/\s/.test(sign) ? ' ' : '-'));
  findIbans(text, findings);
  eachMatch(NUMERIC_RUN, text, ({ 0: run, index }) => {
    const lastStart = index + run.length - 7;
    GROUP.lastIndex = Math.max(0, index - 2);
    for (let group = GROUP.exec(text); group && group.index <= lastStart; group = GROUP.exec(text)) {
      const start = group.index;
      if (!startsWord(text, start) || matchesAt(CONTINUES, text, start)) continue;
      for (const [type, lengthAt] of KINDS) {
        const end = start + lengthAt(text, start);
        if (end === start) continue;
        if (!isInUuid(text, start)) findings.push({ type, start, end });
        GROUP.lastIndex = end;
        break;
      }
    }
  });
}

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const UUID_LENGTH = 36;

/** Any UUID that fits so near has to cover the place. */
function isInUuid(text: string, at: number): boolean {
  return UUID.test(text.slice(Math.max(0, at + 1 - UUID_LENGTH), at + UUID_LENGTH));
}

const CARD = /(?:\d{12,19}|\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}(?:\1\d{1,4}(\1\d{3})?)?))(?!\w|[.-]\d)/y;
const ISSUED = new RegExp(
  `^(?:${[
    '4(?:\\d{12}|\\d{15}|\\d{18})', // Visa
    '(?:5[1-5]|2[2-7])\\d{14}', // Mastercard, Mir
    '3[47]\\d{13}', // American Express
    '3[0689]\\d{12}', // Diners Club
    '35\\d{14}|(?:2131|1800)\\d{11}', // JCB
    '6\\d{15}', // Discover, UnionPay, RuPay
    '(?:5018|5020|5038|5893|6304|6759|676[1-3])\\d{8,15}', // Maestro
  ].join('|')})$`,
);
const CARD_WORDS = /card|karte|\b(?:cc|visa|amex|maestro|credit|debit)\b/i;

function cardLength(text: string, at: number): number {
  CARD.lastIndex = at;
  const [written, , lastGroup = ''] = CARD.exec(text) ?? [];
  if (!written) return 0;
  // Three digits after the sixteenth may be the security code.
  const card = [written, written.slice(0, written.length - lastGroup.length)].find((candidate) => {
    const digits = candidate.replace(/\D/g, '');
    return passesLuhn(digits) && !/^0+$/.test(digits) && (ISSUED.test(digits) || follows(CARD_WORDS, text, at));
  });
  return card?.length ?? 0;
}

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let at = 0; at < digits.length; at++) {
    const weighted = Number(digits[at]) * ((digits.length - at) % 2 ? 1 : 2);
    sum += weighted > 9 ? weighted - 9 : weighted;
  }
  return sum % 10 === 0;
}

const SSN = /(?<!\d-)(?!000|666)\d{3}([ -]?)(?!00)\d\d\1(?!0000)\d{4}(?!\w|[.-]\d)/y;
const SSN_WORDS = /\bssn\b|social.security/i;

function ssnLength(text: string, at: number): number {
  SSN.lastIndex = at;
  const [written, separator] = SSN.exec(text) ?? [];
  return written && (separator === '-' || follows(SSN_WORDS, text, at)) ? written.length : 0;
}

const CHECK_DIGITS = /\d\d(?<=([A-Za-z]{2}|[A-Z]{2} )\d\d)(?=((?:[\s-]{0,2}[A-Za-z\d]){11,30}))/g;
const GOES_ON = /[A-Za-z\d]/y;

function findIbans(text: string, findings: Finding[]): void {
  eachMatch(CHECK_DIGITS, text, ({ 0: checkDigits, 1: country = '', 2: rest = '', index }) => {
    const start = index - country.length;
    if (!startsWord(text, start)) return;
    let iban = country.trim().toUpperCase() + checkDigits;
    const length = countrySpecs[iban.slice(0, 2)]?.chars ?? 0;
    let used = 0;
    while (iban.length < length && used < rest.length) iban += rest.charAt(used++).replace(/\W/, '').toUpperCase();
    const end = index + 2 + used;
    if (iban.length !== length || matchesAt(GOES_ON, text, end) || isInUuid(text, start)) return;
    // A national check digit that fails still leaves somebody's account number with a typo in it.
    const { errorCodes } = validateIBAN(iban);
    if (errorCodes.every((code) => code === ValidationErrorsIBAN.WrongAccountBankBranchChecksum)) {
      findings.push({ type: 'IBAN', start, end });
    }
  });
}
