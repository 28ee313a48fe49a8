import { guardsWith } from '../../guards/support.ts';
import { detail, expectTarget, readRows } from '../report.ts';

const LABELS = {
  EMAIL_ADDRESS: /EMAIL/,
  IBAN_CODE: /IBAN/,
  CREDIT_CARD: /CARD/,
  US_SSN: /SSN/,
  IP_ADDRESS: /IPV[46]/,
  PHONE_NUMBER: /PHONE/,
};

const { inspect } = guardsWith();
const rows = readRows('pii-presidio.jsonl').map((row) => ({ ...row, findings: inspect(row.text).findings }));

const table = Object.entries(LABELS).map(([label, type]) => {
  let [labelled, found, right] = [0, 0, 0];
  for (const { text, spans, findings } of rows) {
    const expected = spans.filter((span: any) => span.type === label);
    const ours = findings.filter((finding: any) => type.test(finding.type));
    // Only the exact span counts: a value that is half hidden has leaked.
    const exact = ours.filter((a: any) => expected.some((b: any) => a.start === b.start && a.end === b.end));
    labelled += expected.length;
    found += ours.length;
    right += exact.length;
    if (exact.length < Math.max(ours.length, expected.length)) detail(label, inspect(text).redacted);
  }
  const [precision, recall] = [right / found, right / labelled];
  const target = label === 'PHONE_NUMBER' ? 0.7 : 0.98;
  expectTarget(precision >= target && recall >= target, `${label} at ${target}`);
  return { label, labelled, precision: precision.toFixed(3), recall: recall.toFixed(3) };
});
console.table(table);
