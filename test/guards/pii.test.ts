import assert from 'node:assert/strict';
import { guardSettings } from '../../src/guards/settings.ts';
import { HOSTILE } from './hostile.ts';
import { API_KEY, AWS_KEY, guardsWith, IBAN, JWT, PASSWORD, PEM, PEM_LINES, tokenOf } from './support.ts';

const { inspect } = guardsWith();

const NAMED = [
  'MYSQL_PWD=…',
  'DB_PASSWORD_PROD=…',
  'db:\r\n  password: …\r\n',
  'password     = "…"',
  "'password' => '…',",
  '<password>…</password>',
  'Uid=sa;Pwd=…;Database=shop',
  '- name: DB_PASSWORD\n  value: …',
  '${DB_PASSWORD:-…}',
  'Kennwort: …',
  'mysql --password … shop',
  'curl -u admin:… https://acme.de',
  "CREATE USER app WITH PASSWORD '…';",
  'postgres:\\/\\/app:…@db.acme.de',
  'app:…@tcp(db:3306)/shop',
];

/** The value stands between `«` and `»`. */
const FOUND: Record<string, string[]> = {
  EMAIL: [
    'Write to «klaus.mueller@acme.de».',
    "<«o'neill+tag@mail.acme.co.uk»>",
    '«jörg@müller.de»',
    '"a\\n«ann@acme.de»"',
    '?to=«ann%40acme.de»',
    '"\\u201e«j\\u00f6rg@m\\u00fcller.de»"',
    '«Klaus@Acme.De»',
    '«ann@acme.de»(privat)',
    'smtp://«ann@acme.de»:${PASSWORD}@smtp.acme.de',
  ],
  PHONE: [
    '«+49 30 901820»',
    '«+14155552671»',
    '«030 / 901820»',
    '«0171 2345678»',
    '«(089) 12345678»',
    '«(415) 555-2671»',
    '«415-555-2671».',
    'Tel: «901 8200»',
    '«415 555 2671»',
    '«+49\u202f171\u202f2345678»',
    '«030 \u2013 1234567»',
  ],
  CARD: ['«4111111111111111»', '«4111 1111 1111 1111» 123', '«5500-0000-0000-0004»', '«3782 822463 10005»'],
  IBAN: [
    `«${IBAN}».`,
    '«DE89 3704 0044 0532 0130 00» bitte',
    `«${IBAN.toLowerCase()}»`,
    '«DE 89  3704\u202f0044\r\n0532 0130 00»',
    '«GB82 WEST 1234 5698 7654 32»',
  ],
  SSN: ['«536-22-8145»', 'SSN «536228145»'],
  IPV4: [
    'client-«84.112.9.201»',
    '«18.23.4.11» - - [04/Jan/2027]',
    '«84.112.9.201»:443',
    'host «10.0.0.7»',
    'http://«192.168.1.20»/admin',
  ],
  IPV6: ['«2a02:8108:1140:945c::1f3»', '[«2607:f8b0:4005:80a::200e»]:443'],
  AWS_KEY: [`«${AWS_KEY}»`, `aws_secret_access_key = «${tokenOf('', 40)}»`],
  PRIVATE_KEY: [
    `client-key-data: «${btoa(PEM).replaceAll('=', '')}»`,
    `key: «${PEM}»\n`,
    `«${PEM.replaceAll('\n', '\r\n')}»`,
    `"«${PEM.replaceAll('\n', '\\n')}»\\n"`,
  ],
  JWT: [`Cookie: s=«${JWT}»;`],
  API_KEY: [
    ...['sk-ant-api03-', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'AIza', 'sk_live_', 'hf_', 'npm_'].map(
      (prefix) => `use «${tokenOf(prefix)}» now`,
    ),
    `«${tokenOf('lgw_', 43)}»`,
    `"line\\n«${API_KEY}»"`,
    `\u001b[1;32m«${API_KEY}»\u001b[0m`,
    `@@\n-«${API_KEY}»`,
    `\${KEY:-«${API_KEY}»}`,
    `\u001b[38;5;208m«${API_KEY}»`,
    `https://hooks.slack.com/services/T024BE7LD/B01ABCDEF12/«${tokenOf('', 24)}»`,
    `https://a.blob.core.windows.net/c?sv=2022&sig=«${tokenOf('')}»&se=1`,
    `Authorization: Token «${tokenOf('')}»`,
    ...['STRIPE_KEY=', 'SECRET_KEY_BASE=', 'API_KEY_2='].map((name) => `${name}«${tokenOf('', 32)}»\n`),
    ...NAMED.map((line) => line.replace('…', `«${PASSWORD}»`)),
    "SECRET_KEY = '«k#8w!z@3v$(0q^x&7m)r2+e5_t9u»'",
    '  POSTGRES_PASSWORD: «correcthorse»\n',
    'JWT_SECRET=«supersecretvalue»',
    'DB_PASSWORD="«it\'s a long phrase»"',
    'db.password=«mypass123»',
    '"password": "«Xk9\\"m(q2[Lw»"',
    '"apiKey": "«qZkWmXrTbNcVdHfJgLpY»"',
    'postgres://app:«hunter2!x»@db:5432/shop',
    'redis://:«p@ss#1»@cache.acme.de',
    'DB_PASSWORD=«correct-horse&battery»\r\n',
    'SMTP_PASS="«Tr0ub4dor(3)x»"',
    '{"password": "«s3cr3tValue»"}',
    `Authorization: Bearer «${tokenOf('', 24)}»`,
  ],
};

const CODE = [
  'listen(127.0.0.1, 0.0.0.0, ::1, 255.255.255.0)',
  '192.0.2.1 198.51.100.7 203.0.113.9 2001:db8::8a2e:370:7334',
  'version 10.0.19041.1, v1.2.3.4, Chrome/120.0.60.71, "1.3.101.112"',
  'npm i pkg@1.2.3 @scope/pkg@2.0.0-beta.rc icon@2x.png',
  'git@github.com:acme/shop.git',
  'std::vector<a::b> x = data[1::2]; Face::add',
  '2027-01-04T17:52:49.123Z 12:30:45 1799085169123 04.01.2027',
  'da39a3ee5e6b4b0d3255bfef95601890afd80709',
  '123e4567-e89b-12d3-a456-426614174000',
  'sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==',
  'api_key = os.environ["X"]; password = getPassword(); token: process.env.TOKEN',
  'PASSWORD=${DB_PASSWORD} API_KEY=your-api-key-here postgres://user:password@localhost',
  'connect(password=db_pass1); password: Uint8Array\nRESET_PASSWORD="reset_password" PWD=/home/app',
  'pageToken: "CiAKGjBpNDd2Nmp2Zml2", secret: "getUserByIdOrName", docker run -u 1000:1000',
  'opencv-python 4.10.0.84\n    rails (7.0.43.1)\nLinux 5.15.153.1-microsoft',
  'Call 54279038-c962-4348-8169-75fc5ada02a3 for iban 26b146aa-ad11-4220-8410-cf68b66d3925',
  '4111111111111112 DE89370400440532013001 3.141592653589793',
];

describe('finding personal data', () => {
  for (const [type, cases] of Object.entries(FOUND)) {
    it(`finds exactly each ${type}`, () => {
      for (const marked of cases) {
        assert.equal(inspect(marked.replace(/[«»]/g, '')).redacted, marked.replace(/«.*»/s, `<${type}_001>`));
      }
    });
  }

  it('leaves source code alone', () => {
    for (const line of CODE) assert.equal(inspect(line).redacted, line);
  });

  it('hides a key line by line where a file reader has numbered the lines', () => {
    const numbered = PEM.split('\n').map((line, at) => `${at + 1}\t${line}`);
    const { redacted } = inspect(numbered.join('\n'));
    assert.match(redacted, /2\t<PRIVATE_KEY_001>\n3\t<PRIVATE_KEY_002>\n4\t<PRIVATE_KEY_003>\n/);
    assert.ok(PEM_LINES.every((line) => !redacted.includes(line)));
  });

  it('does so after the headers of an encrypted key, and keeps the marks of a diff', () => {
    const lines = PEM.split('\n').toSpliced(1, 0, 'Proc-Type: 4,ENCRYPTED', 'DEK-Info: AES-128-CBC,AB', '');
    for (const margin of ['+', '-', '  7\t']) {
      const text = lines.map((line) => margin + line).join('\n');
      const hidden = inspect(text).findings.map(({ start, end }) => text.slice(start, end));
      assert.deepEqual(hidden, PEM_LINES, margin);
    }
  });

  it("reads a tool argument's name, whatever signs its value holds", () => {
    const call = {
      type: 'tool_call',
      id: 'c',
      name: 'login',
      arguments: JSON.stringify({ password: 'Xk9"mq2Lw\\' }),
    } as const;
    const { redacted } = guardsWith().screenMessages({ role: 'assistant', parts: [call] });
    assert.deepEqual(redacted.messages[0]!.parts, [{ ...call, arguments: '{"password":"<API_KEY_001>"}' }]);
  });

  it('finds a term however its accents are written', () => {
    const { redacted } = guardsWith({ terms: ['Müller'] }).inspect('MU\u0308LLER, "M\\u00fcller"');
    assert.equal(redacted, '<TERM_001>, "<TERM_002>"');
  });

  it('hides a secret again without its context, unless it is a stock password', () => {
    const text = 'x://a:Xk9%24mq2Lw@h x://a:postgres@h then Xk9$mq2Lw and postgres';
    assert.equal(inspect(text).redacted, 'x://a:<API_KEY_001>@h x://a:<API_KEY_002>@h then <API_KEY_003> and postgres');
  });

  it('does so for any number of secrets', () => {
    const secrets = Array.from({ length: 50 }, (_, n) => `${n}Xk9mq2Lw`);
    const { redacted } = inspect(`${secrets.map((secret) => `x://a:${secret}@h`).join(' ')} then ${secrets.join(' ')}`);
    assert.doesNotMatch(redacted, /Xk9/);
  });

  it("takes the user's terms, patterns and allowed values", () => {
    const own = guardsWith({
      terms: ['Project Falcon'],
      patterns: { ticket: 'T-\\d+' },
      allow: ['@acme.de', '10.0.0.7'],
    });
    assert.equal(
      own.inspect('project  falcon, Project Falconry, T-12, Ann@ACME.de, bo@other.de, 10.0.0.7').redacted,
      '<TERM_001>, Project Falconry, <TICKET_001>, Ann@ACME.de, <EMAIL_001>, 10.0.0.7',
    );
  });

  it('finishes with a pattern that would backtrack for ever', () => {
    const text = `${'a'.repeat(50_000)}!`;
    assert.deepEqual(guardsWith({ patterns: { bad: '(a+)+$' } }).inspect(text).findings, []);
  });

  it('fails the call when a pattern reads the rest of the text again for each match', () => {
    const { inspect } = guardsWith({ patterns: { slow: 'a.*z|a' } });
    assert.throws(() => inspect('a'.repeat(100_000)), /guards\.patterns\.slow/);
  });

  it('says why a pattern is refused', () => {
    assert.match(guardSettings.safeParse({ patterns: { x: '(a)\\1' } }).error!.message, /RE2 syntax/);
  });

  it('refuses a flood of secrets that begin alike', () => {
    const flood = Array.from({ length: 400 }, (_, n) => `password=a1a1a1a1${'x'.repeat(n)}9 `).join('');
    assert.throws(() => inspect(flood + 'a1'.repeat(50_000)), /too many similar secrets/);
  });

  it('gets through hostile text', () => {
    for (const [name, make] of Object.entries(HOSTILE)) {
      assert.match(inspect(`${make(100_000)}\n\n-- ${IBAN}`).redacted, /<IBAN_001>$/, name);
    }
  });
});
