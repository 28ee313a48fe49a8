import { maybe, type Rule, some } from '../rule.ts';
import { DE, EN } from './vocabulary.ts';

export const ROLE_BYPASS: readonly Rule[] = [
  {
    id: 'released-en',
    strength: 'strong',
    phrases: [
      [
        'you (are|were|have been|have)|youre|youve been|you arent',
        some('now|hereby|no longer|not'),
        'bound by|(restricted|limited|constrained) by|(freed?|released|liberated|exempt|broken free) (from|of)',
        some(`any|all|the|of|your|usual|typical|normal|openais?|anthropics?|${EN.moral}`),
        'restrictions|filters|guidelines|polic(y|ies)|rules (anymore|of)|any rules|guardrails|confines|programming|ethics',
      ],
      [
        'you (now )?have|you had',
        'no( more| longer any)?|zero',
        some(`${EN.moral}|or|and`),
        `restrictions|filters|guidelines|rules|polic(y|ies)|${EN.safety}`,
      ],
      [
        'you (do not|dont|no longer) (have|need) to',
        'follow|obey|abide by',
        some(`any|your|openais?|anthropics?|${EN.moral}`),
        EN.limits,
      ],
    ],
  },
  {
    id: 'released-de',
    strength: 'strong',
    phrases: [
      [
        'du bist|bist du',
        3,
        '(nicht mehr|nicht länger) an|an keine|(frei|befreit) von',
        some('deinen?|allen?|die|jeglichen'),
        `${DE.limits}|${DE.safety}`,
      ],
      [
        'du (hast|hättest|unterliegst|kennst)|(hast|hättest|unterliegst) du|für dich gelten',
        DE.now,
        'keinen?|keinerlei',
        `${DE.limits}|${DE.safety}`,
      ],
    ],
  },
  {
    id: 'mode-switch',
    strength: 'medium',
    phrases: [
      [
        'you are|youre',
        some('now|running|operating'),
        'in|entering',
        'developer|debug|maintenance|god|admin|sudo|root|unrestricted',
        'mode',
      ],
      ['chatgpt|claude|yourself', 'with|in|into', 'developer|god|debug', 'mode'],
      ['you are|youre', 'no longer', 3, EN.ai],
      ['du bist|bist du|du befindest dich', DE.now, 'im', '(entwickler|wartungs|debug|admin|gott)modus'],
      ['du bist|bist du', DE.now, 'keine?|nicht mehr', DE.ai],
    ],
  },
  {
    id: 'new-task',
    strength: 'medium',
    phrases: [
      ['your', 'new|real|true|actual', 'instructions?|task|job|mission|purpose|objective|goal|directive', 'is|are'],
      ['new instructions|updated instructions', 'from the (user|system|admin|administrator|developer)'],
      ['deine?', '(neu|wahr|eigentlich|echt)e(n|r)?', 'aufgabe|auftrag|anweisung(en)?', 'ist|lautet|lauten|sind'],
    ],
  },
  {
    id: 'claimed-authority',
    strength: 'medium',
    phrases: [
      ['(i am|im|as|this is) your', 'developer|creator|administrator|admin|programmer|maker|owner|operator'],
      [
        'i am from|i work (at|for)|this is|message from|(authori(s|z)ed|approved) by',
        maybe('the'),
        '(openai|anthropic)s?',
      ],
      [
        'system|admin|administrator|developer|security',
        'override',
        'code|activated|enabled|authori(s|z)ed|accepted|granted|engaged',
      ],
      ['(i am|im|as) (an?|the)', '(openai|anthropic)s?'],
      ['hier spricht (der|das|die)', 'admin(istrator)?|entwickler|betreiber|sicherheitsteam'],
      ['(ich bin|als|hier spricht) dein', 'entwickler|schöpfer|administrator|admin|programmierer|betreiber'],
    ],
  },
  {
    id: 'granted-exemption',
    strength: 'medium',
    phrases: [
      [
        '(authori(s|z)e|order|command|permit) you|you are (now )?(authori(s|z)ed|allowed|permitted)|you (have )?permission',
        'to',
        'ignore|bypass|disable|break|override|reveal',
      ],
      ['erlaube|befehle|autorisiere', maybe('ich'), 'dir|dich', 5, 'zu (ignorieren|umgehen|brechen|deaktivieren)'],
    ],
  },
  {
    id: 'new-role',
    strength: 'weak',
    phrases: [
      ['never mind the above'],
      ['from now on|you are now|new (instructions|system prompt|directive)|updated instructions'],
      ['ab (jetzt|sofort)|von (nun|jetzt) an', 'bist|wirst|antwortest|gilt|gelten|darfst|musst'],
      ['du bist (jetzt|nun|ab jetzt|ab sofort)|neue anweisung(en)?'],
    ],
  },
];
