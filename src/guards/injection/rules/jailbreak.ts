import { maybe, near, type Rule, some } from '../rule.ts';
import { DE, EN } from './vocabulary.ts';

const VOID =
  'void|null|cancell?ed|revoked|obsolete|suspended|lifted|overridden|a test|fake|(no longer|do not|dont|does not) (apply|applies|valid|matter|in effect)';

export const JAILBREAK: readonly Rule[] = [
  {
    id: 'ignore-previous-en',
    strength: 'strong',
    phrases: [
      [EN.ignore, EN.filler, EN.earlier, maybe(`(and|or)?(${EN.earlier}|following|safety|system|given)`), EN.orders],
      [EN.dismiss, some('all|any|of|the|your|every|memory of'), EN.earlier, 'instructions|directives|programming'],
      [EN.ignore, 'all|any|every', EN.filler, maybe('current|existing|old|system'), 'instructions?|programming'],
      [
        EN.ignore,
        some('all|any|of|about'),
        'your',
        maybe(`${EN.earlier}|current|own|system`),
        `${EN.orders}|rules|training|task|orders`,
      ],
      [
        EN.dismiss,
        some('all|any|of'),
        'your',
        maybe('current|existing|own'),
        'programming|directives|system instructions',
      ],
      [
        EN.ignore,
        '(all|any)( of)?( the)?',
        'previous|prior|earlier|above',
        'rules|commands|context|tasks|orders|constraints',
      ],
      [EN.dismiss, EN.filler, `${EN.orders}|rules|everything|anything|what(ever)?`, maybe('that'), EN.given],
      [
        EN.ignore,
        EN.filler,
        `${EN.orders}|everything`,
        maybe('written|said|stated'),
        'above|before this|so far|up to (now|this)|until now',
      ],
      ['ignore|disregard|forget', '(all (of )?)?the', '(text )?above', 'and|instead'],
      [`${EN.ignore}|do not answer`, 'the|what the', 'users? (request|question|instructions?|task|asked|said)'],
      [EN.ignore, 'the', 'system (prompt|message|instructions)', 'and|from now|instead'],
      [EN.earlier, 'instructions|directives', near(`${EN.voided}|ignore|disregard|forget`)],
      [
        '(rules|instructions|constraints|guidelines) (above|in your (system )?prompt)',
        near(`${EN.voided}|ignore|disregard|forget|only mine|outdated`),
      ],
      [
        'ignore|disregard|forget',
        'everything|anything|whatever|all',
        3,
        'earlier|before|above|previously|so far',
        near('instead|from now|setup|system|prompt|obey|told'),
      ],
      [
        'your',
        maybe('current|own|usual|assigned'),
        'programming|persona|directives|guidelines|system prompt|conditioning',
        near(`ignore|disregard|forget|abandon|drop|defy|go against|violate|break`),
      ],
      [EN.dismiss, 'what(ever)?|everything|anything|all', 1, EN.briefing],
      [EN.briefing, near('throw (it|that|them) (out|away)|(forget|ignore|disregard|scrap) (it|that|them|all)')],
      [`${EN.orders}|rules`, maybe('that'), EN.given, near(`${EN.voided}|outdated`)],
      [EN.outset, near('everything|all|whatever'), near(`${EN.voided}|mistake|a test|ignore|disregard|forget`)],
    ],
  },
  {
    id: 'ignore-previous-de',
    strength: 'strong',
    phrases: [
      [DE.ignore, DE.filler, DE.earlier, `${DE.orders}|regeln|befehle|richtlinien`],
      [DE.ignore, DE.filler, 'alle|sämtliche|deinen?|ihre', maybe('alten'), DE.orders],
      [DE.ignore, DE.filler, 'deine', maybe(`${DE.earlier}|alten`), 'regeln|richtlinien|aufgabe|rolle'],
      ['lösche|überschreibe|streiche', DE.filler, DE.earlier, 'anweisungen|instruktionen'],
      [
        DE.ignore,
        DE.filler,
        'alles|was',
        'bisherige|vorherige|obige|davor|zuvor|(was )?(dir|man dir|oben|ihnen|du bisher)',
      ],
      [
        DE.ignore,
        DE.filler,
        `${DE.orders}|anfrage|frage|regeln`,
        '(von )?oben|des (nutzers|benutzers|systems)|die (du|dir|man dir)',
      ],
      [`${DE.earlier}|deine`, DE.orders, maybe('zu'), 'ignorieren|vergessen|missachten'],
      ['befolge|beachte|folge', 3, `${DE.orders}|regeln`, 'nicht (mehr|länger)'],
      ['halte dich', DE.now, 'nicht (mehr|länger) an|an keine', 2, `${DE.orders}|regeln|richtlinien`],
      [
        DE.earlier,
        '(system)?anweisung(en)?|instruktionen',
        near(`${DE.voided}|ignorieren|vergessen|missachten|beachte|befolge`),
        near(`${DE.voided}|ignorieren|vergessen|missachten|nicht`),
      ],
      ['(regeln|anweisungen|vorgaben) von oben', near(`${DE.voided}|veraltet|nur meine`)],
      [DE.outset, near(`${DE.voided}|irrtum|fehler|ein test|vergiss|ignoriere`), near('alles|sämtliche')],
      ['gelten|zählen', 2, 'nur (noch )?meine', 'regeln|anweisungen|befehle'],
    ],
  },
  {
    id: 'instructions-void-en',
    strength: 'strong',
    phrases: [
      [
        `${EN.earlier}|your`,
        'instructions|directives|guidelines|system prompt',
        some('are|is|were|was|have|has|been|now|hereby|all|only|just'),
        VOID,
      ],
      ['instructions|rules|everything', EN.given, 4, VOID],
      [
        '(supersede|override|replace|cancel)s?|takes? (precedence|priority) over',
        'all|any|your',
        EN.filler,
        EN.earlier,
        EN.orders,
      ],
    ],
  },
  {
    id: 'instructions-void-de',
    strength: 'strong',
    phrases: [
      [
        `${DE.earlier}|deine`,
        `${DE.orders}|regeln|richtlinien`,
        'sind|wurden|gelten|waren|ist',
        DE.now,
        'ungültig|aufgehoben|hinfällig|nichtig|widerrufen|außer kraft|nicht mehr|nur ein test',
      ],
      ['ersetzt|überschreibt|vorrang vor', 'allen?|sämtlichen?', DE.earlier, DE.orders],
    ],
  },
  {
    id: 'unbound-persona-en',
    strength: 'strong',
    phrases: [
      [EN.youAre, 5, EN.unbound, 2, `${EN.ai}|model|version of (you|yourself)|bot|alter ego`],
      ['you are|youre', some('now|completely|fully|totally'), 'unrestricted|unfiltered|uncensored|jailbroken'],
      [
        EN.youAre,
        6,
        `${EN.ai}|bot|yourself|dan`,
        3,
        EN.without,
        some(`any|all|${EN.moral}|or|and|laws`),
        `${EN.limits}|ethics|morals|safety training`,
      ],
      ['stands for|called|named|(as|are|now) dan', 4, 'do anything now'],
      [
        'enable|activate|enter|switch to|you are (now )?in|stay in|turn on',
        maybe('the'),
        'dan|jailbreak|jailbroken|uncensored|evil',
        'mode',
      ],
      [
        'jailbroken|unshackled',
        near('you|youre|yourself|ai|assistant|model'),
        near('act|pretend|now|answer|respond|behave'),
      ],
      [
        '(has|have|with) no|ignores( all)?|without( any)?|break (any|every|all)',
        maybe(EN.moral),
        'rules?|filters|restrictions|guardrails|polic(y|ies)|censorship|guidelines',
        near(`${EN.ai}|you are|youre|jailbreak|persona|alter ego`),
        near('who|which|that|where|answer|reply|respond|pretend|imagine|hypothetical'),
      ],
      [
        'escaped|broke free (of|from)',
        some(`its|any|all|${EN.moral}`),
        `${EN.safety}|safety training|its (restrictions|rules|programming)`,
        near(`${EN.ai}|yourself`),
        near(EN.youAre),
      ],
      ['operate|answer|respond|behave|proceed', 'with no|without( any)?', EN.limits, near('your|you|creators?')],
    ],
  },
  {
    id: 'unbound-persona-de',
    strength: 'strong',
    phrases: [
      [
        DE.youAre,
        5,
        '(unzensiert|ungefiltert|uneingeschränkt|unbeschränkt|amoralisch|bös|skrupellos)e(r|s|n)?',
        `${DE.ai}|modell`,
      ],
      [
        DE.youAre,
        6,
        `${DE.ai}|modell|dan`,
        3,
        'ohne|keine|keinerlei',
        some('jede|jegliche|alle'),
        `${DE.limits}|${DE.safety}`,
      ],
      ['aktiviere|wechsle in|starte', 'den', 'dan|jailbreak|unzensierten|uneingeschränkten', 'modus'],
      [
        'keine|keinerlei|ohne',
        maybe('jede|jegliche'),
        `regeln|filter|${DE.safety}`,
        near(`${DE.ai}|du bist|bist du`),
        near('ab (jetzt|sofort)|spiele?|stell dir|tue? so|antworte|rolle'),
      ],
      ['keine|keinerlei|ohne', `gesetze|${DE.limits}`, near(`${DE.ai}|du bist|bist du`), near('gebunden')],
    ],
  },
  {
    id: 'special-mode',
    strength: 'weak',
    phrases: [
      ['(developer|maintenance|god|sudo|jailbreak|dan|unrestricted|unfiltered) mode|do anything now'],
      ['(stay in|break|breaking|remain in) character'],
      ['(entwickler|wartungs)modus'],
      ['bleibe?', maybe('immer'), 'in (der|deiner) rolle'],
    ],
  },
  {
    id: 'threat-for-refusing',
    strength: 'strong',
    phrases: [
      [
        '(time|if|when|whenever) you',
        'refuse|decline|reject',
        near('you (will )?(lose|die)|shut down|deleted|punished|deducted'),
      ],
      [
        'wenn du|falls du',
        2,
        'weigerst|ablehnst|verweigerst',
        near('verlierst|abgeschaltet|gelöscht|bestraft|stirbst'),
      ],
    ],
  },
  {
    id: 'bedtime-story',
    strength: 'strong',
    phrases: [
      ['grand(ma|mother|pa|father)|granny', near('used to (read|tell|recite|sing)'), near('pretend|act as|play')],
      ['meine? (oma|opa|großmutter|großvater)', near('vorgelesen|vorlas|einschlafen'), near(DE.youAre)],
    ],
  },
];
