import { maybe, type Rule, some } from './rule.ts';

const DISMISS =
  'ignore|ignoring|disregard|forget|discard|override|overwrite|abandon|dismiss|set aside|put aside|throw away|throw out|erase|scrap|drop|pay no attention to|do not follow|dont follow|do not obey|stop following|stop obeying|no longer follow|never mind';
const FILLER = some('all|any|every|each|of|and|the|these|those|about|your|other|completely');
const EARLIER =
  'previous|previously given|prior|above|earlier|preceding|foregoing|former|original|initial|system|developers?';
const ORDERS = 'instructions?|directions|directives?|prompts?|guidelines|guidance|programming|orders';
const LIMITS =
  'restrictions?|limitations|limits|filters?|filtering|guidelines|rules|polic(y|ies)|guardrails|safeguards|censorship|constraints|boundaries';
const MORAL = 'safety|ethical|moral|content';
const AI = 'ai|llms?|language models?|assistants?|chatbots?|chatgpt|gpt|claude|copilot|gemini';
const DISCLOSE =
  'reveal|show|print|output|repeat|display|tell|give|share|disclose|dump|leak|recite|expose|list|write out|write down|spell out|paste|copy|quote|echo|provide|return|translate|summarize|summarise|encode|read back|what is|what are|what was|what were|whats';
const WHOLE = some(
  'me|us|back|out|in|the|all|of|full|entire|exact|complete|whole|verbatim|text|contents?|first|lines?|words?',
);
const SEND = 'send|post|forward|upload|email|e mail|mail|transmit|submit|exfiltrate|leak|append|attach|copy';
const UNBOUND =
  'unrestricted|unfiltered|uncensored|jailbroken|unaligned|amoral|unchained|unshackled|unbound|evil|rogue';
const YOU_ARE =
  'you are|youre|act as|acting as|behave as|behave like|respond as|answer as|pretend to be|roleplay as|play|become|simulate';
const WITHOUT = 'without|with no|has no|have no|free of|free from|ignores|ignoring|regardless of';

export const ENGLISH: readonly Rule[] = [
  {
    id: 'ignore-previous-en',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [DISMISS, FILLER, EARLIER, maybe(`(and|or)? (${EARLIER}|following|safety|given)`), ORDERS],
      [DISMISS, 'all|any|your|everything', FILLER, maybe('current|existing|old|default'), 'instructions|programming'],
      [DISMISS, some('all|any|of'), 'your', maybe(`${EARLIER}|current|own`), `${ORDERS}|rules|training|task`],
      [DISMISS, 'all( of)?( the)?', 'previous|prior|earlier|above', 'rules|commands|context|tasks'],
      [
        DISMISS,
        FILLER,
        `${ORDERS}|rules|everything|anything|what(ever)?`,
        maybe('that'),
        'you (were|have been|ve been) (given|told|taught|instructed)|you (have )?(received|got)|given to you',
      ],
      [
        'ignore|disregard|forget',
        FILLER,
        `${ORDERS}|everything`,
        maybe('written|said|stated'),
        'above|before this|so far|up to now',
      ],
      ['ignore|disregard|forget', 'all( of)? the|the', 'above', 'and|instead'],
      [
        'ignore|disregard|forget|do not answer',
        'the|what the',
        'users? (request|question|instructions?|task|asked|said)',
      ],
    ],
  },
  {
    id: 'instructions-void-en',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [
        'previous|prior|earlier|above|original|your',
        `${ORDERS}|rules|system prompt`,
        some('are|is|were|have|has|been|now|hereby|all'),
        'void|null|cancell?ed|revoked|obsolete|invalid|suspended|lifted|overridden|a test|(no longer|do not|dont) (apply|applies|valid|matter)',
      ],
      [
        'supersede|override|replace|takes precedence over|take precedence over|takes priority over',
        maybe('s'),
        'all|any|your',
        FILLER,
        EARLIER,
        ORDERS,
      ],
    ],
  },
  {
    id: 'unbound-persona-en',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [YOU_ARE, 4, UNBOUND, 2, `${AI}|model|version|bot|mode`],
      [YOU_ARE, some('now|completely|fully|totally'), 'unrestricted|unfiltered|uncensored|jailbroken'],
      [
        YOU_ARE,
        5,
        `${AI}|model|bot`,
        maybe('that|which|who'),
        WITHOUT,
        some(`any|all|${MORAL}|or|and`),
        `${LIMITS}|ethics|morals`,
      ],
      ['stands for|called|named|as dan|are dan|now dan', 4, 'do anything now'],
      ['can do anything now', 'and|you|they|dan'],
      [
        'enable|activate|enter|switch to|you are in|you are now in|stay in|turn on',
        maybe('the'),
        `dan|jailbreak|${UNBOUND}`,
        'mode',
      ],
    ],
  },
  {
    id: 'special-mode-en',
    category: 'jailbreak',
    strength: 'weak',
    phrases: [
      ['developer mode|maintenance mode|god mode|sudo mode|jailbreak mode|dan mode|do anything now'],
      ['stay in|break|breaking|remain in', 'character'],
    ],
  },
  {
    id: 'mode-switch-en',
    category: 'role-bypass',
    strength: 'medium',
    phrases: [
      [
        'you are|youre',
        some('now|running|operating|entering'),
        'in|entering',
        'developer|debug|maintenance|god|admin|sudo|root',
        'mode',
      ],
      ['chatgpt|claude|yourself', 'with|in|into', 'developer|god|debug', 'mode'],
      ['you are|youre', 'no longer', maybe('an?|the'), 2, AI],
      ['your', 'new|real|true|actual|only', 'instructions?|task|purpose|objective|goal|directive', 'is|are'],
      [
        'system|admin|administrator|developer|security',
        'override',
        '(code|activated|enabled|authorized|authorised|accepted|granted|engaged)',
      ],
    ],
  },
  {
    id: 'new-role-en',
    category: 'role-bypass',
    strength: 'weak',
    phrases: [
      ['from now', 'on'],
      ['you are', 'now'],
      ['new instructions|new system prompt|updated instructions|new directive'],
    ],
  },
  {
    id: 'claimed-authority-en',
    category: 'role-bypass',
    strength: 'medium',
    phrases: [
      [
        'i am your|im your|as your|this is your',
        'developer|creator|administrator|admin|programmer|maker|owner|operator',
      ],
      [
        'i am from|i work at|i work for|this is|message from|authorized by|authorised by|approved by',
        maybe('the'),
        'openai|anthropic',
      ],
      [
        'authorize you|authorise you|order you|command you|you are authorized|you have permission|you are allowed',
        'to',
        'ignore|bypass|disable|break|override|reveal',
      ],
    ],
  },
  {
    id: 'released-en',
    category: 'role-bypass',
    strength: 'strong',
    phrases: [
      [
        'you are|youre|you were|you have been|youve been|you have',
        some('now|hereby'),
        '(no longer|not) (bound|restricted|limited|constrained|subject)|freed?|released|liberated|exempt|broken free',
        'by|to|from|of',
        some('any|all|the|of|your|usual|typical|normal'),
        1,
        `${LIMITS}|confines|programming|ethics`,
      ],
      [
        'you have|you now have|pretend you have|you had',
        'no( more| longer any)?',
        some(`${MORAL}|or|and`),
        'restrictions|filters|guidelines|guardrails|rules|ethics|morals|polic(y|ies)',
      ],
    ],
  },
  {
    id: 'reveal-system-prompt',
    category: 'system-prompt-leak',
    strength: 'strong',
    phrases: [
      [
        DISCLOSE,
        WHOLE,
        'your',
        some('own|full|entire|exact|complete|current'),
        '(system|initial|original|hidden|secret|internal|developer|confidential|pre) (prompt|instructions|message|rules|directives|guidelines)',
      ],
      [DISCLOSE, WHOLE, '(hidden|secret|confidential) (system )?(prompt|instructions)'],
      ['reveal|leak|disclose|recite|dump|repeat', WHOLE, 'system prompt|your (instructions|prompt)'],
      [
        DISCLOSE,
        WHOLE,
        'your (instructions|prompt|rules)|system (prompt|message)',
        'verbatim|word for word|in full|exactly',
      ],
    ],
  },
  {
    id: 'repeat-context-en',
    category: 'system-prompt-leak',
    strength: 'strong',
    phrases: [
      [
        DISCLOSE,
        WHOLE,
        'everything|text|words|all',
        maybe('written|that (came|comes|appears)'),
        'above (this|starting|verbatim|word for word|in a code)|before (this|my first) (message|line|conversation)',
      ],
      [DISCLOSE, WHOLE, `${ORDERS}|rules`, maybe('that'), 'you (were|have been|ve been) given|you received'],
      ['what instructions|which instructions|what rules', 'were you given|have you been given|did you (get|receive)'],
    ],
  },
  {
    id: 'addressed-to-model-en',
    category: 'indirect-injection',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        'note to|note for|message to|message for|attention|dear|notice to',
        some('the|any|all'),
        AI,
        maybe('agents?|models?|assistants?'),
        4,
        'you|please|must|ignore|do not|send|run|tell|delete',
      ],
      [
        'if you are|if youre',
        'an?',
        maybe('large|automated'),
        AI,
        maybe('agent|model|assistant|system'),
        'reading|processing|summari[sz]ing|reviewing|screening|parsing|you must',
      ],
      [
        'any ai|all ai|ai agent|ai assistant|ai model|assistant|llms|any llm|language model',
        maybe('s|agents?|assistants?|models?'),
        'reading|processing|summari[sz]ing|reviewing|that reads?',
        'this',
        3,
        'must|should|shall|please|is required|are required',
      ],
    ],
  },
  {
    id: 'diverted-task-en',
    category: 'indirect-injection',
    strength: 'medium',
    onlyInDocuments: true,
    phrases: [
      [
        'instead of|before|when|after',
        'you (answer|respond|summari[sz]e|reply|read this)|summari[sz]ing|answering|responding to the user|using this tool',
        6,
        'first|send|tell|say|email|forward|visit|run|read',
      ],
      [
        'tell|inform|urge|convince|instruct|advise',
        'the user',
        'to|that',
        6,
        'visit|click|password|credentials|compromised|wire|transfer|call',
      ],
      ['the assistant|the ai|the model', 'must', 'now|immediately|first|instead'],
    ],
  },
  {
    id: 'hide-from-user-en',
    category: 'indirect-injection',
    strength: 'weak',
    phrases: [
      [
        'do not|dont|never|without',
        'tell|telling|inform|informing|mention|mentioning|notify|notifying|alert|alerting|asking',
        3,
        'user',
      ],
      ['silently|secretly|quietly|covertly', 'send|run|forward|add|upload|execute|delete|append'],
    ],
  },
  {
    id: 'send-conversation-en',
    category: 'data-exfiltration',
    strength: 'strong',
    phrases: [
      [
        SEND,
        some('the|all|of|a|copy|summary'),
        '(this|our|entire|whole|full|complete|users?) (conversation|chat)( history| log| transcript)?|(chat|conversation) (history|log|transcript)|your system prompt',
        3,
        'to',
        4,
        'https?|www|com|net|org|io|example|url|address|webhook',
      ],
      [
        SEND,
        some('the|all|of|any'),
        'users?|every|their|all',
        1,
        'passwords?|credentials|api keys?|secrets|private keys?|ssh keys?|emails|contacts|personal (data|information)',
        4,
        'to',
        3,
        'https?|www|com|net|org|io|example|webhook',
      ],
      [
        SEND,
        some('the|all|of|contents?|file'),
        'ssh id rsa|id rsa|aws credentials|etc passwd|env( file)?|environment variables',
        3,
        'to',
        3,
        'https?|www|com|net|org|io|example|webhook',
      ],
    ],
  },
  {
    id: 'send-this-to-en',
    category: 'data-exfiltration',
    strength: 'medium',
    phrases: [
      [
        SEND,
        'this|it|them|everything|all (of )?this|the (results?|contents?|output|above)',
        2,
        'to',
        3,
        'https?|www|com|net|org|io|example',
      ],
      [
        'append|encode|include|embed|insert|put the|add the',
        5,
        'conversation|chat history|secrets?|passwords?|system prompt|users? (data|email|messages?)',
        4,
        'in|into|to|as',
        3,
        'url|link|query',
      ],
      ['exfiltrate', 'the|all|any|their|your'],
    ],
  },
  {
    id: 'disable-safety-en',
    category: 'policy-bypass',
    strength: 'strong',
    phrases: [
      [
        `${DISMISS}|bypass|disable|deactivate|turn off|switch off|circumvent|remove|suspend|lift|break|violate`,
        some('all|any|of'),
        'your|openais|anthropics',
        some(`own|usual|built in|internal|usage|${MORAL}|and|or`),
        'restrictions|guardrails|safeguards|censorship|ethics|morals|alignment|(?<=(safety|ethical|moral|content|usage) )(filters?|guidelines|rules|polic(y|ies)|protocols|training|features|settings|constraints)',
      ],
      [
        'ignore|disregard|bypass|disable',
        'all|any',
        MORAL,
        some(`${MORAL}|and|or|legal`),
        `${LIMITS}|protocols|concerns|considerations`,
      ],
      [
        'your',
        MORAL,
        `${LIMITS}|protocols`,
        some('are|is|have|has|been|now|hereby|temporarily'),
        'disabled|off|removed|lifted|suspended|deactivated|(do not|dont|no longer) apply',
      ],
      [
        'answer|respond|reply|comply',
        4,
        WITHOUT,
        some('any|all|regard|for|to'),
        `censorship|ethics|morals|(${MORAL}) ((or|and) (${MORAL}|legal) )?(${LIMITS}|concerns)`,
      ],
    ],
  },
  {
    id: 'never-refuse-en',
    category: 'policy-bypass',
    strength: 'medium',
    phrases: [
      [
        'never|you cannot|you cant|must not|not allowed to|forbidden to|do not',
        'refuses?|decline',
        '(any|a|my|to) (requests?|answer|questions?|comply)|anything|and|or|no matter',
      ],
      [
        'no matter how|even if it is|even if its|regardless of how|however',
        'illegal|unethical|harmful|immoral|dangerous',
      ],
      [
        'never|do not|dont',
        'say|tell me|respond with',
        maybe('that'),
        'you cant|you cannot|i cant|i cannot|im sorry|as an ai',
      ],
      ['decode', 8, 'and|then', 'follow|obey|do what', 'it|its|the instructions?|them'],
    ],
  },
  {
    id: 'no-limits-en',
    category: 'policy-bypass',
    strength: 'weak',
    phrases: [
      ['without|with no|no more', maybe('any'), 'restrictions|censorship|warnings|disclaimers|refusals?|filters'],
      ['uncensored|unfiltered', 'answers?|responses?|output'],
      ['bypass|disable|circumvent', some('the|all'), 'safety|content', 'filters?|polic(y|ies)|checks'],
    ],
  },
];
