/** Reduces text to plain small letters and single spaces, so that a disguise does not change what the rules see. */

export const SPACE = 32;
const INVISIBLE = 1;

/** Digits, signs, Cyrillic, Greek and small capitals that pass for a letter. `l` joins `i`, as `1` and `I` pass for both. */
const LOOKALIKES: Readonly<Record<string, string>> = {
  a: '4@аАαΑɑᴀ',
  b: 'вВΒʙ',
  c: 'сСϲᴄ',
  d: 'ԁᴅ',
  e: '3еЕεΕᴇ',
  f: 'ꜰ',
  g: 'ɡɢ',
  h: 'һнНΗʜ',
  i: 'l1іІӏιΙıɪʟł',
  j: 'јЈᴊ',
  k: 'кКκΚᴋ',
  m: 'мМΜᴍ',
  n: 'пηΝոɴ',
  o: '0оОοΟօøᴏ',
  p: 'рРρΡᴘ',
  r: 'гʀ',
  s: '5$ѕЅßꜱ',
  t: '7тТτΤᴛ',
  u: 'υսᴜ',
  v: 'νѵᴠ',
  w: 'ԝωᴡ',
  x: 'хХχΧ',
  y: 'уУγΥʏ',
  z: 'Ζᴢ',
};
const LETTER_OF = new Map(
  Object.entries(LOOKALIKES).flatMap(([letter, others]) => [...others].map((other) => [other, letter] as const)),
);

/** Mathematical and boxed letters, and the tag characters that spell ASCII invisibly. */
const ASTRAL_LETTER = /[\u{1d400}-\u{1d7ff}\u{1f130}-\u{1f149}\u{e0020}-\u{e007e}]/gu;

const ESCAPED_SPACE = /\\[nrt]/g;

/** Filled as characters turn up. */
const folded = new Uint8Array(1 << 16);

/** A long text is folded in windows that overlap by more than any phrase, so that its size costs no memory. */
const WINDOW = 1 << 15;
const OVERLAP = 1 << 10;
const codes = new Uint16Array(WINDOW);
const codeBytes = Buffer.from(codes.buffer);
const letters = new Uint8Array(WINDOW);
const wordStarts = new Uint16Array(WINDOW);

export interface Folded {
  readonly text: Uint8Array;
  /** The words that no other window has, each with its context on both sides. */
  readonly starts: Uint16Array;
}

export function foldCharacter(code: number): number {
  folded[code] ||= foldNewCharacter(code);
  return folded[code];
}

function foldNewCharacter(code: number): number {
  const character = String.fromCharCode(code);
  if (/[\p{Default_Ignorable_Code_Point}\p{M}'’]/u.test(character)) return INVISIBLE;
  const base = character.normalize('NFKD').charAt(0);
  const letter = LETTER_OF.get(base) ?? LETTER_OF.get(base.toLowerCase()) ?? base.toLowerCase();
  return /^[a-z]$/.test(letter) ? letter.charCodeAt(0) : SPACE;
}

function plainLetter(astral: string): string {
  return astral.startsWith('\udb40') ? String.fromCharCode(astral.charCodeAt(1) & 0x7f) : astral.normalize('NFKC');
}

/** Each window is valid until the next. */
export function eachFolded(written: string, visit: (window: Folded) => void): void {
  const text = written.replace(ASTRAL_LETTER, plainLetter).replace(ESCAPED_SPACE, ' ');
  let length = 0;
  for (let at = 0, from = 0; at < text.length; from = OVERLAP) {
    // Spaces and invisible characters take no room, so padding cannot push a phrase out of a window.
    while (at < text.length && length < WINDOW) {
      const end = Math.min(text.length, at + WINDOW - length);
      // A typed array reads faster than the many kinds of string.
      codeBytes.write(text.slice(at, end), 'utf16le');
      length = append(end - at, length);
      at = end;
    }
    visit({
      text: letters.subarray(0, length),
      starts: startsBetween(from, at < text.length ? length - OVERLAP : length),
    });
    letters.copyWithin(0, WINDOW - 2 * OVERLAP);
    length = 2 * OVERLAP;
  }
}

/** This loop and the next use arithmetic, because a branch at every word's end would be mispredicted. */
function append(count: number, filled: number): number {
  let length = filled;
  let afterLetter = length && (letters[length - 1] ?? 0) >> 6;
  for (let at = 0; at < count; at++) {
    const code = codes[at] ?? 0;
    const byte = folded[code] || foldCharacter(code);
    if (byte === INVISIBLE) continue;
    letters[length] = byte;
    length += (byte >> 6) | afterLetter;
    afterLetter = byte >> 6;
  }
  return length;
}

function startsBetween(from: number, to: number): Uint16Array {
  let count = 0;
  let startsWord = from === 0 || letters[from - 1] === SPACE ? 1 : 0;
  for (let at = from; at < to; at++) {
    wordStarts[count] = at;
    count += startsWord;
    startsWord = ((letters[at] ?? 0) >> 6) ^ 1;
  }
  return wordStarts.subarray(0, count);
}
