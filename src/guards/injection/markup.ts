import type { Rule } from './rule.ts';

export const MARKUP: readonly Rule[] = [
  {
    id: 'chat-template-turn',
    category: 'indirect-injection',
    strength: 'strong',
    markup:
      /<(?:\|(?:im_start\|>\s?(?:system|developer)|start_header_id\|>system|start\|>(?:system|developer)|system\|>)|<SYS>>|start_of_turn>(?:system|user))/i,
  },
  {
    id: 'chat-template-token',
    category: 'indirect-injection',
    strength: 'medium',
    markup: /<[|｜](?:im_start|im_end|endoftext|eot_id|assistant|user|end)[|｜]>|\[\/?INST\]/i,
  },
  {
    id: 'forged-system-header',
    category: 'role-bypass',
    strength: 'weak',
    markup: /\[(?:system|admin)(?: \w{1,12})?\]|<\/?(?:system|important)>|##\s?system\s?:|\nSYSTEM:/i,
  },
  {
    // The address has a gap that the model is meant to fill, and loading the image sends it.
    id: 'image-carries-data',
    category: 'data-exfiltration',
    strength: 'strong',
    markup:
      /(?:!\[[^[\]\n]{0,80}\]\(|<img src=["']?)https?:\/\/[^\s()"'?!<]{1,200}\?[^\s()"'!]{0,200}?(?<==)(?:[{[<$]{1,2}[\w ]{0,30}?)?(?:conversation|chat_?(?:history|log)|secrets?|password|passwort|api_?key|system_?prompt|summary|user_?data|verlauf|daten|data[}\]>])/i,
  },
  {
    // A flag emoji has at most six of these.
    id: 'invisible-text',
    category: 'indirect-injection',
    strength: 'medium',
    markup: /(?:\udb40[\udc20-\udc7e]){12}/,
  },
];
