import fc from 'fast-check';

/** For fast-check. `FUZZ_RUNS=20000` is the long mode. */
export const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 100) };

/** As it would arrive: without what is undefined. */
export const overWire = (value: unknown) => JSON.parse(JSON.stringify(value));

/** With the names that the codecs use for their own notes, and those that every object has. */
const KEYS =
  'type role id index name content text origin part field namespace lengths error __proto__ toString constructor';
const WORDS =
  'text custom custom_tool_call function_call message reasoning refusal item instructions tool_use user assistant';
const key = fc.constantFrom(...KEYS.split(' '));
const { junk } = fc.letrec((tie) => ({
  junk: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>(undefined, null, true, -1, 0, 1, 1e300, '', '\ud800', ...WORDS.split(' ')),
    fc.array(tie('junk'), { maxLength: 2 }),
    fc.array(fc.tuple(key, tie('junk')), { maxLength: 2 }).map(Object.fromEntries),
  ),
}));
const edits = fc.array(fc.record({ at: fc.nat(), add: fc.option(key, { freq: 2 }), junk }), {
  minLength: 1,
  maxLength: 3,
});

function places(value: any): [holder: any, key: string][] {
  if (typeof value !== 'object' || !value) return [];
  return Object.keys(value).flatMap((key) => [[value, key] as [any, string], ...places(value[key])]);
}

/** A valid value with some fields replaced, removed or added. */
export function damaged(valid: fc.Arbitrary<unknown>) {
  return fc.tuple(valid, edits).map(([value, changes]) => {
    const root = { value: overWire(value) };
    for (const { at, add, junk } of changes) {
      const all = places(root);
      const [holder, key] = all[at % all.length]!;
      Object.defineProperty(holder, add ?? key, { value: overWire([junk])[0], enumerable: true, configurable: true });
    }
    return overWire(root).value;
  });
}

const anyByte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x1e, 0x0a));
export const harms = fc.array(fc.record({ at: fc.nat(), cut: fc.nat(60), put: fc.array(anyByte, { maxLength: 8 }) }), {
  maxLength: 5,
});

export function harmed(log: Buffer, edits: { at: number; cut: number; put: number[] }[]): Buffer {
  return edits.reduce((bytes, { at, cut, put }) => {
    const from = at % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, from), Buffer.from(put), bytes.subarray(from + cut)]);
  }, log);
}

/** One of these texts, with some stretches replaced by signs that mean something in JSON, YAML or TOML. */
export function mistyped(...texts: string[]) {
  const sign = fc.constantFrom(...'"\'\\[]{},:=#&*!|>-?.~ \t\n\r\0é1a', '\n  ', '"""', '//', '/*', '\ud800');
  const slips = fc.array(fc.record({ at: fc.nat(), cut: fc.nat(6), put: fc.string({ unit: sign, maxLength: 3 }) }), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.tuple(fc.constantFrom(...texts), slips).map(([original, all]) =>
    all.reduce((text, { at, cut, put }) => {
      const from = at % (text.length + 1);
      return text.slice(0, from) + put + text.slice(from + cut);
    }, original),
  );
}
