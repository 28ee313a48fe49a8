import * as z from 'zod';
import { messageOf } from '../core/errors.ts';
import compileRe2 from './pii/re2.cts';

const pattern = z
  .string()
  .min(1)
  .superRefine((source, context) => {
    try {
      compileRe2(source);
    } catch (error) {
      context.addIssue(`${messageOf(error)}. Patterns use RE2 syntax, which has no look-around or back-references.`);
    }
  });

const typeName = z.string().regex(/^[A-Za-z]\w{0,31}$/, 'Use up to 32 letters, digits and _, starting with a letter.');

export const guardSettings = z
  .strictObject({
    pii: z.enum(['off', 'cloud_only', 'always']).default('cloud_only').meta({
      description: 'Which models get placeholders for personal data and secrets. The audit always does.',
      env: 'REDACT_PII_MODE',
    }),
    injection: z.enum(['off', 'warn', 'block', 'llm_judge']).default('warn').meta({
      description: 'What happens to a call that looks like a prompt injection.',
      env: 'INJECTION_DEFENSE_MODE',
    }),
    output: z.enum(['off', 'tag', 'cut']).default('tag').meta({
      description: 'What happens to an answer that holds a secret or a long echo of the system prompt.',
      env: 'OUTPUT_DEFENSE_MODE',
    }),
    judgeModel: z.string().min(1).default('default').meta({
      description: 'The model that `llm_judge` asks about doubtful scores.',
      env: 'INJECTION_JUDGE_MODEL',
    }),
    terms: z.array(z.string().trim().min(1)).default([]).meta({
      description: 'Your own words to hide, such as a customer or a project. Whole words, in any letter case.',
    }),
    patterns: z.record(typeName, pattern).default({}).meta({
      description: "Your own regular expressions to hide, in RE2 syntax, each under its placeholder's name.",
    }),
    allow: z.array(z.string().trim().min(1)).default([]).meta({
      description: 'Values that are never hidden, in any letter case. `@acme.de` stands for every address there.',
    }),
  })
  .prefault({});

export type GuardSettings = z.output<typeof guardSettings>;
