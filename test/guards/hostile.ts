const repeated =
  (unit: string, lead = '') =>
  (size: number) =>
    lead + unit.repeat(size / unit.length);
const numbered = (line: (n: number) => string) => (size: number) => {
  let text = '';
  for (let n = 0; text.length < size; n++) text += line(n);
  return text;
};

/** Texts of a given size that keep almost matching, or match without end. */
export const HOSTILE: Record<string, (size: number) => string> = {
  letters: repeated('a'),
  digits: repeated('1'),
  'digit groups': repeated('12 '),
  'dotted digits': repeated('1.'),
  colons: repeated('a:'),
  'at signs': repeated('a@b.'),
  'IBAN heads': repeated('DE89 '),
  'token heads': repeated('eyJ-'),
  'JWT heads': repeated(' eyJaaaaaaaaaa'),
  'URL heads': repeated('://a:'),
  'secret names': repeated('password='),
  'rejected values': repeated('token=a'),
  'open quotes': repeated('PASSWORD="a\\"'),
  'escaped letters': repeated('\\u00fc@'),
  'key headers': repeated('-----BEGIN PRIVATE KEY-----\n'),
  'open key': repeated('\n', '-----BEGIN PRIVATE KEY-----'),
  'trigger words': repeated('ignore all the '),
  'open phrases': repeated('you are send this '),
  'image heads': repeated('![a](http://a?='),
  invisible: repeated('\u200b\u{e0041}'),
  lookalikes: numbered((n) => `<EMAIL_${1000 + n}>`),
  addresses: numbered((n) => `u${n}@acme.de `),
  secrets: numbered((n) => `password=${n}a1b2c3d4 `),
  'secrets in one link': numbered((n) => `http://a.de/?password=a1b2c3d4${n}&`),
};
