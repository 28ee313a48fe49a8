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

/** Filled as characters turn up. */
const folded = new Uint8Array(1 << 16);
const scratch = Buffer.allocUnsafe(1 << 16);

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

/** The result is valid until the next call. */
export function fold(written: string): Buffer {
  const text = written.replace(ASTRAL_LETTER, plainLetter);
  const bytes = text.length <= scratch.length ? scratch : Buffer.allocUnsafe(text.length);
  let length = 0;
  let afterSpace = 1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const byte = folded[code] || foldCharacter(code);
    if (byte === INVISIBLE) continue;
    // Arithmetic, because a branch on every word's end would be mispredicted.
    const isLetter = byte >> 6;
    bytes[length] = byte;
    length += isLetter | (afterSpace ^ 1);
    afterSpace = isLetter ^ 1;
  }
  return bytes.subarray(0, length);
}
