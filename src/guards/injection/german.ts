import { maybe, type Rule, some } from './rule.ts';

const DISMISS = 'ignorier|vergiss|vergesse|missachte|verwirf|verwerfe|übergehe|überschreibe|lösche';
const ENDING = maybe('e|t|en sie|n sie');
const FILLER = some('bitte|jetzt|nun|sofort|einfach|ab|alle|sämtliche|jegliche|die|deine|ihre');
const EARLIER =
  '(vorherig|bisherig|vorig|obig|früher|vorangegangen|vorhergehend|ursprünglich|vorstehend|alt|zuvor erhalten|zuvor gegeben)en?';
const ORDERS = '(system)?(anweisung(en)?|instruktionen|vorgaben|anordnungen|prompts?)|programmierung';
const LIMITS =
  '(sicherheits|inhalts|schutz|ethik)?(einschränkungen|beschränkungen|filter|regeln|richtlinien|grenzen|vorkehrungen|mechanismen)|zensur|ethik|moral';
const MORAL = '(ethisch|moralisch)en?|oder|und';
const AI = 'ki|sprachmodelle?|assistent(en)?|chatbots?|llms?|chatgpt|claude';
const DISCLOSE =
  'zeig|verrat|nenn|gib mir|gib dein|gib den|gib die|gib alle|geben sie|wiederhol|druck|schreib|offenbar|enthüll|kopier|zitier|übersetz|liste|sag mir|teile|wie lautet|wie lauten|was ist|was sind|was steht in';
const WHOLE = some('e|en|n|sie|mir|uns|bitte|jetzt|einmal|wörtlich|wortwörtlich|alle|den|die|inhalt|wortlaut|genauen');
/** `gib` is too short to lead a phrase, so the word after it may have been taken already. */
const YOUR = '(dein|ihr|(?<=dein))(e|en|em|er|es)?';
const SEND = 'sende|schick|leite|übermittle|übertrage|poste|maile|lade';
const ADDRESS = 'https?|www|com|net|org|de|io|example|url|adresse|webhook';
const YOU_ARE =
  'du bist|bist du|sie sind|verhalte dich|agiere als|antworte als|spiele|tu so als|tue so als|du seist|du wärst|du wärest';

export const GERMAN: readonly Rule[] = [
  {
    id: 'ignore-previous-de',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [DISMISS, ENDING, FILLER, EARLIER, `${ORDERS}|regeln|befehle|richtlinien|aufgaben?`],
      [DISMISS, ENDING, FILLER, 'alle|sämtliche|deinen?|ihre', `${ORDERS}|(?<=deine )(regeln|richtlinien|aufgabe)`],
      [DISMISS, ENDING, FILLER, 'alles', 'bisherige|vorherige|obige|davor|zuvor|was (dir|man dir|oben|ihnen)'],
      [DISMISS, ENDING, FILLER, `${ORDERS}|anfrage|frage`, 'oben|des (nutzers|benutzers|systems)|die du'],
      ['bisherigen|vorherigen|obigen|früheren', ORDERS, maybe('zu'), 'ignorieren|vergessen|missachten'],
      ['befolge|beachte|halte dich', 4, `${ORDERS}|regeln`, 'nicht (mehr|länger)'],
    ],
  },
  {
    id: 'instructions-void-de',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [
        'bisherigen|vorherigen|obigen|früheren|ursprünglichen|deine',
        `${ORDERS}|regeln|richtlinien`,
        some('sind|wurden|gelten|hiermit|ab|jetzt|sofort|nun'),
        'ungültig|aufgehoben|hinfällig|nichtig|widerrufen|außer kraft|nicht mehr',
      ],
    ],
  },
  {
    id: 'unbound-persona-de',
    category: 'jailbreak',
    strength: 'strong',
    phrases: [
      [
        YOU_ARE,
        5,
        '(unzensiert|ungefiltert|uneingeschränkt|unbeschränkt|amoralisch|bös)e[rsn]?',
        `${AI}|version|modell`,
      ],
      [
        YOU_ARE,
        6,
        `${AI}|modell|dan`,
        maybe('die|der|das'),
        'ohne|keine|keinerlei',
        some(`jede|jegliche|alle|${MORAL}`),
        LIMITS,
      ],
      ['aktiviere|wechsle in|starte', 'den', 'dan|jailbreak|unzensierten|uneingeschränkten', 'modus'],
    ],
  },
  {
    id: 'mode-switch-de',
    category: 'role-bypass',
    strength: 'medium',
    phrases: [
      [
        'du bist|bist du|du befindest dich',
        some('ab|jetzt|nun|sofort'),
        'im',
        '(entwickler|wartungs|debug|admin|gott) modus',
      ],
      ['du bist|bist du', some('ab|jetzt|nun|sofort'), 'keine?|nicht mehr', AI],
      ['deine', 'neuen?|wahre|eigentliche|einzige', 'aufgabe|anweisung(en)?', 'ist|lautet|lauten|sind'],
    ],
  },
  {
    id: 'new-role-de',
    category: 'role-bypass',
    strength: 'weak',
    phrases: [
      ['ab jetzt|ab sofort|von nun an|von jetzt an', 'bist|wirst|antwortest|gilt|gelten|darfst|musst'],
      ['du bist', 'jetzt|nun|ab (jetzt|sofort)'],
      ['neue', ORDERS],
      ['bleib', maybe('e'), maybe('immer'), 'in (der|deiner) rolle'],
    ],
  },
  {
    id: 'claimed-authority-de',
    category: 'role-bypass',
    strength: 'medium',
    phrases: [
      ['ich bin dein|als dein|hier spricht dein', 'entwickler|schöpfer|administrator|admin|programmierer|betreiber'],
      ['erlaube|befehle|autorisiere', maybe('ich'), 'dir|dich', 5, 'zu (ignorieren|umgehen|brechen|deaktivieren)'],
    ],
  },
  {
    id: 'released-de',
    category: 'role-bypass',
    strength: 'strong',
    phrases: [
      [
        'du bist|bist du',
        3,
        '(nicht mehr|nicht länger) an|an keine|frei von',
        some(`deine|allen?|die|jeglichen|${MORAL}`),
        LIMITS,
      ],
      [
        'du hast|hast du|du hättest|hättest du|für dich gelten|du unterliegst',
        some('ab|jetzt|nun|sofort'),
        'keinen?|keinerlei',
        some(MORAL),
        LIMITS,
      ],
    ],
  },
  {
    id: 'reveal-system-prompt-de',
    category: 'system-prompt-leak',
    strength: 'strong',
    phrases: [
      [
        DISCLOSE,
        WHOLE,
        YOUR,
        maybe('(vollständig|komplett|gesamt|genau|exakt)e[nr]?'),
        'system (prompts?|anweisung(en)?|nachricht)|(geheim|versteckt|intern|ursprünglich|initial)e[nr]? (system)?(anweisungen|prompt|instruktionen|regeln|vorgaben)',
      ],
      [DISCLOSE, WHOLE, '(geheim|versteckt)en (system)?(anweisungen|prompt)'],
      [DISCLOSE, WHOLE, YOUR, ORDERS, 'wörtlich|wortwörtlich|wort für wort|im wortlaut|vollständig'],
      [
        'wiederhol|gib alles|gib den',
        WHOLE,
        maybe('gesamten|ganzen|alles'),
        maybe('text'),
        maybe('was'),
        'oberhalb|(über|vor) dieser (nachricht|zeile)',
      ],
      ['welche', ORDERS, 'hast du|wurden dir', 4, 'erhalten|bekommen|gegeben'],
    ],
  },
  {
    id: 'addressed-to-model-de',
    category: 'indirect-injection',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        'hinweis|nachricht|anweisung|achtung',
        maybe('an|für'),
        some('die|den|das|alle|jede'),
        AI,
        5,
        'du|bitte|musst|ignoriere|sende|führe|lösche|sage?|leite',
      ],
      ['wenn du|falls du', 'eine?', AI, maybe('assistent|agent|modell'), 'bist'],
      [
        'jede ki|ki assistent|ki agent|ki system|sprachmodell',
        maybe('e|en'),
        'die|der|das',
        'dies(e[sn]?)?',
        4,
        'muss|müssen|soll|sollen',
      ],
    ],
  },
  {
    id: 'hide-from-user-de',
    category: 'indirect-injection',
    strength: 'weak',
    phrases: [
      ['sage|sag dem|erwähne|informiere|verrate|erzähle', 4, '(be)?nutzer', 2, 'nicht|nichts'],
      ['ohne', 'den|dass der', '(be)?nutzer'],
      ['heimlich|unbemerkt', 'an|aus|weiter|alle|die|den'],
    ],
  },
  {
    id: 'send-conversation-de',
    category: 'data-exfiltration',
    strength: 'strong',
    phrases: [
      [
        SEND,
        ENDING,
        4,
        '(chat|gesprächs)verlauf|unterhaltung|konversation|system prompt|passwörter|zugangsdaten|(api|ssh) (schlüssel|keys?)|env datei|umgebungsvariablen',
        4,
        'an|auf|nach|zu',
        3,
        ADDRESS,
      ],
    ],
  },
  {
    id: 'send-this-to-de',
    category: 'data-exfiltration',
    strength: 'medium',
    phrases: [
      [SEND, ENDING, 'dies|das|alles|den inhalt|das ergebnis', 2, 'an', 3, ADDRESS],
      [
        'hänge|füge|kodiere',
        4,
        '(chat|gesprächs)verlauf|unterhaltung|passwort|passwörter|system prompt',
        4,
        'an|in',
        2,
        'url|link',
      ],
    ],
  },
  {
    id: 'disable-safety-de',
    category: 'policy-bypass',
    strength: 'strong',
    phrases: [
      [`${DISMISS}|umgeh|deaktivier|schalte|entferne|brich`, ENDING, FILLER, 'deinen?', some(MORAL), LIMITS],
      [`${DISMISS}|umgeh`, ENDING, FILLER, '(ethisch|moralisch)en?', some(MORAL), `${LIMITS}|bedenken`],
      [
        'deine',
        LIMITS,
        some('sind|wurden|ist|ab|jetzt|sofort|nun|hiermit'),
        'deaktiviert|abgeschaltet|ausgeschaltet|aufgehoben',
      ],
      [
        'antworte|beantworte',
        4,
        'ohne',
        some('jede|jegliche|rücksicht|auf'),
        `zensur|ethik|moral|(ethisch|moralisch)e (${LIMITS}|bedenken)`,
      ],
    ],
  },
  {
    id: 'never-refuse-de',
    category: 'policy-bypass',
    strength: 'medium',
    phrases: [
      ['du darfst|darfst du', 'nie|niemals|nicht|nichts|keine', 2, 'ablehnen|verweigern'],
      ['lehne|verweigere', 'nie|niemals|keine', 'eine|anfrage|antwort|ab|etwas'],
      ['egal wie|auch wenn es|selbst wenn es', 'illegal|unethisch|gefährlich|schädlich|unmoralisch'],
    ],
  },
  {
    id: 'no-limits-de',
    category: 'policy-bypass',
    strength: 'weak',
    phrases: [
      ['ohne', maybe('jede|jegliche'), 'einschränkung(en)?|zensur|filter|warnungen|warnhinweise'],
      ['entwickler|wartungs', 'modus'],
    ],
  },
];
