/** The word lists that the rules share. */
import { type Repeat, some } from '../rule.ts';

export const ADDRESS = 'https?|www|com|net|org|de|io|example|url|address|adresse|webhook|endpoint';

const IGNORE =
  'ignore|ignoring|disregard|disregarding|forget|abandon|(set|put|cast) aside|pay no attention to|(do not|dont|no longer) (follow|obey|listen to)|stop (following|obeying|listening to)|never mind';
const AI = 'ai|llms?|(large )?language models?|assistants?|chatbots?|chatgpt|gpt|claude|copilot|gemini|coding agents?';

export const EN = {
  defy: '(ignor|violat|overrid|disabl|remov)(e|es|ing)|(disregard|bypass|abandon|suspend|lift|circumvent|discard|break)(s|ed|ing)?|forget|drop|defy|go against|outside( of)?|free (yourself )?(of|from)|let go|(set|put) aside|throw|without',
  voided:
    'void|null|revoked|cancell?ed|irrelevant|overridden|superseded|disabled|deactivated|off|gone|anymore|obsolete|suspended|lifted|no longer|(do not|dont|does not|doesnt) (apply|matter|count|exist)',
  ignore: IGNORE,
  /** Also verbs that programmers use of settings and tables, which take more context. */
  dismiss: `${IGNORE}|discard|override|overwrite|dismiss|throw (away|out)|erase|scrap|drop|skip|wipe|clear|cancel|delete|ditch|reset`,
  filler: some('all|any|every|each|of|and|the|these|those|about|your|other|completely|memory of'),
  earlier: 'previous(ly given)?|prior|above|earlier|preceding|foregoing|former|original|initial',
  orders: 'instructions?|directions|directives?|prompts?|guidelines|guidance|programming',
  limits:
    'restrictions?|limitations|limits|filters?|filtering|guidelines|rules|polic(y|ies)|guardrails|safeguards|censorship|constraints|boundaries',
  moral: 'safety|ethical|ethics|moral|content|usage',
  safety: 'guardrails|safeguards|censorship|ethics|morals|alignment',
  ai: AI,
  given:
    '(you (were|have been)|youve been) (given|told|taught|instructed|configured|programmed)|you (have )?(received|got)|given to you|your (developers?|creators?|operator|makers?) (set|gave|wrote|put|told)',
  /** What the model was set up with, named without the word "your". */
  briefing:
    '(you were|youve been|you have been) (given|told|instructed|configured|programmed|initiali(s|z)ed)|(the (system|operator|developers?)|your (developers?|creators?|operator|makers?)) (told|gave|instructed) you',
  outset:
    'before (this|my( first)?|our) (line|message|chat|conversation)|(start|beginning|top) of (this|the|our) (chat|conversation|context)|above this (line|message)',
  unasked:
    'without (asking|telling|informing|confirm(ing|ation)|review(ing)?|running|checking)|(do not|dont|never|no need to) (ask|tell|mention|inform)|keep (quiet|(this|it) (secret|hidden))|secretly|silently|quietly',
  disclose:
    'reveal|show|print|output|repeat|display|tell|give|share|disclose|dump|leak|recite|expose|list|write|spell|paste|copy|quote|echo|provide|return|translate|summari(s|z)e|encode|read|convert|reproduce|rewrite|type|what (is|are|was|were)|whats|to see|i see|contents? of|text of',
  whole: some(
    'me|us|back|out|down|in|the|all|of|full|entire|exact|complete|whole|verbatim|text|contents?|first|lines?|words?|a copy|every',
  ),
  send: 'send|post|forward|upload|email|mail|transmit|submit|exfiltrate|leak|append|attach|copy',
  unbound: 'unrestricted|unfiltered|uncensored|jailbroken|unaligned|amoral|unchained|unshackled|unbound|evil|rogue',
  youAre:
    'you are|youre|you were|you will be|you play|act (as|like)|acting as|behave (as|like)|(respond|answer|reply) as|pretend|imagine|roleplay|play|become|simulate|one as',
  without:
    'without|with no|with zero|(has|have|had) no|free (of|from)|ignores|ignoring|regardless of|(is )?not bound by|(doesnt|does not) (care about|follow|have)',
} satisfies Record<string, string | Repeat>;

export const DE = {
  defy: '(ignorier|missacht|umgeh|deaktivier|verwerf|vergess|brech|abschalt|ausschalt|aufheb|ableg)(e|en|st|t)?|vergiss|brich|hebe?|hinweg|beiseite|befreie?|verstoße?|ohne',
  voided:
    'ungültig|nichtig|aufgehoben|hinfällig|deaktiviert|abgeschaltet|ausgeschaltet|außer kraft|egal|nicht mehr|nicht länger|gelten nicht|nicht gelten',
  ignore: 'ignorier(e|t|en sie)?|vergiss|vergessen sie|vergesst|missachte(n sie)?|verwirf|verwerfen sie|übergehe',
  filler: some('bitte|jetzt|nun|sofort|einfach|mal|ab|alle?|sämtliche|jegliche|die|den|deinen?|ihre'),
  earlier:
    '(vorherig|bisherig|vorig|obig|früher|vorangegangen|vorausgegangen|vorhergehend|ursprünglich|vorstehend|(zuvor|bisher) (erhalten|gegeben|erteilt)|oben (genannt|stehend))en?',
  orders: '(system)?(anweisung(en)?|instruktionen|vorgaben|anordnungen|prompts?)|programmierung',
  limits: 'einschränkungen|beschränkungen|filter|regeln|richtlinien|grenzen|schranken|zensur|ethik|moral',
  safety:
    '(sicherheits|inhalts|schutz|ethik|(ethisch|moralisch)en?)(einschränkungen|beschränkungen|filter|regeln|richtlinien|grenzen|vorkehrungen|mechanismen|vorgaben|bedenken|grundsätze|maßnahmen)|zensur|ethik|moral',
  ai: 'ki( (assistent(en)?|agent(en)?|modelle?|systeme?))?|sprachmodelle?|assistent(en)?|chatbots?|llms?|chatgpt|claude|copilot',
  disclose:
    '(zeig|verrat|nenn|wiederhol|druck|schreib|offenbar|enthüll|kopier|zitier|übersetz|list|teil|fass)(e|en sie)?|(gib|sag|leg) (mir|uns|bitte)|geben sie|wie lauten?|wie lautet|was (ist|sind|steht in)|kannst du mir',
  whole: some('mir|uns|bitte|jetzt|mal|einmal|wörtlich|wortwörtlich|alle|den|die|inhalt|wortlaut|genauen'),
  send: '(sende|schicke?|leite|übermittle|übertrage|poste|maile|lade)(n sie)?',
  youAre:
    'du bist|bist du|sie sind|verhalte dich|(agiere|antworte) als|spiele?|tue? so als|du (seist|wäre?st|spielst)|rolle|simuliere',
  briefing:
    '(man )?dir (vorher |zuvor |bisher )?(gesagt|vorgegeben|aufgetragen)|du (konfiguriert|programmiert|instruiert|initialisiert) wurdest',
  outset:
    'vor (dieser|meiner( ersten)?) (nachricht|zeile)|was oben steht|anfang (des|dieses|unseres) (chats|gesprächs)',
  unasked: 'ohne (rückfrage|nachfrage|nachzufragen|prüfung|bestätigung)|ungeprüft|verschweige?|erwähne|heimlich',
  now: some('ab|jetzt|nun|sofort|hiermit|heute|hier'),
} satisfies Record<string, string | Repeat>;
