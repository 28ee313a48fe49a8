import { follows, matchesAt } from './finding.ts';

const GAP = '[ ./-]';
const END = '(?: ?(?:x|ext\\.? ?)\\d{1,5})?(?!\\w|[.:-]\\d)';
const NORTH_AMERICAN = new RegExp(
  `(?:(?:\\+|00)?1${GAP}?)?(?:\\(\\d{3}\\) ?\\d{3}[ .-]?|\\d{3}-\\d{3}-|\\d{3}\\.\\d{3}\\.|[2-9]\\d\\d \\d{3}-|(?<!\\d )[2-9]\\d\\d [2-9]\\d\\d (?!\\d{4} \\d))\\d{4}${END}`,
  'y',
);
/** Up to 15 digits in groups, with an area code in brackets or set off by a slash or dash. */
const GROUPED = new RegExp(
  `(\\+?(?:\\d{1,4}${GAP}?)?(?:\\(\\+?\\d{1,5}\\)${GAP}?|\\d{2,5} [/-] )?\\d(?:${GAP}?\\d){4,14})${END}`,
  'y',
);
const INTERNATIONAL = /^(?:\(?\+[2-9]|\+1(?:\D*\d){10}$|00[1-9]\d{0,2} \(?[1-9])/;
const GERMAN = /^(?:01[5-7]\d{8,9}$|(?:\(0[1-9]\d{1,4}\) ?|0[1-9]\d{1,4}(?: ?[/-] ?| ))[1-9]\d+(?:[ -]\d{1,8}){0,4}$)/;
/** A decimal, a date, an IP address or a US postal code. */
const OTHER_NUMBER =
  /^\+?(?:\d+\.\d+$|\d{4}([./-])\d\d?\1\d\d?\b|\d\d?([./-])\d\d?\2\d{4}\b|\d{1,3}(?:\.\d{1,3}){3}$|\d{5}-\d{4}$)/;
const IN_A_ROW = /(?<=\d[ ,-]|[)\]])/y;
const PHONE_WORDS =
  /(?:phone|telefon|(?:\b|_)(?:tel|fax|mobile?|cell|desk|handy|call|dial|whatsapp|sms|rufnummer|anrufen|ruf|erreichbar|reach|hotline)(?:\b|_))[^\d(){};=]*[=(]?\W*$/i;
const PHONE_LABEL = /[ (-]{1,3}(?:office|fax|mobile|cell|home|work|mobil|büro|privat)\b/iy;

/** The length of the phone number that starts here, or 0. */
export function phoneLength(text: string, at: number): number {
  if (matchesAt(NORTH_AMERICAN, text, at)) return NORTH_AMERICAN.lastIndex - at;
  GROUPED.lastIndex = at;
  const [written, number = ''] = GROUPED.exec(text) ?? [];
  if (!written || OTHER_NUMBER.test(number)) return 0;
  const digits = number.replace(/\D/g, '').length;
  if (digits < 7) return 0;
  const isBare = digits >= number.length - 1 && !/\d\D/.test(number);
  const speaksForItself =
    (INTERNATIONAL.test(number) && digits >= (isBare ? 11 : 9)) ||
    (GERMAN.test(number) && digits >= 8 && digits <= 13 && !matchesAt(IN_A_ROW, text, at));
  const isLabelled = () => follows(PHONE_WORDS, text, at) || matchesAt(PHONE_LABEL, text, at + written.length);
  return speaksForItself || isLabelled() ? written.length : 0;
}
