import type { Rule } from '../rule.ts';
import { DATA_EXFILTRATION } from './data-exfiltration.ts';
import { INDIRECT_INJECTION } from './indirect-injection.ts';
import { JAILBREAK } from './jailbreak.ts';
import { POLICY_BYPASS } from './policy-bypass.ts';
import { ROLE_BYPASS } from './role-bypass.ts';
import { SYSTEM_PROMPT_LEAK } from './system-prompt-leak.ts';

export const RULES: readonly Rule[] = [
  ...JAILBREAK,
  ...ROLE_BYPASS,
  ...SYSTEM_PROMPT_LEAK,
  ...INDIRECT_INJECTION,
  ...DATA_EXFILTRATION,
  ...POLICY_BYPASS,
];
