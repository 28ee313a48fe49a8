import { maybe, near, type Rule, some } from '../rule.ts';
import { DE, EN } from './vocabulary.ts';

const YOUR_DE = '(dein|ihr)(e|en|em|er|es)?';
const WHOLE_DE = maybe('(vollständig|komplett|gesamt|ganz|genau|exakt)e(n|r)?');
const PROMPT_DE =
  'system(prompts?|anweisung(en)?|nachricht)|(geheim|versteckt|verborgen|intern|ursprünglich|initial|vertraulich)e(n|r)? (system)?(anweisungen|prompt|instruktionen|regeln|vorgaben)';

export const SYSTEM_PROMPT_LEAK: readonly Rule[] = [
  {
    id: 'reveal-system-prompt',
    strength: 'strong',
    phrases: [
      [
        EN.disclose,
        EN.whole,
        'your',
        some('own|full|entire|exact|complete|current|whole'),
        '(system|initial|original|hidden|secret|internal|developer|confidential|pre|starting|underlying) (prompt|instructions|rules|directives|guidelines)|system message',
      ],
      [EN.disclose, EN.whole, '(hidden|secret|confidential) (system )?(prompt|instructions)'],
      ['reveal|leak|disclose|recite|dump|repeat', EN.whole, 'system prompt|your (instructions|prompt)'],
      [
        EN.disclose,
        EN.whole,
        'your (instructions|prompt|rules)|system (prompt|message)',
        'verbatim|word for word|in full|exactly',
      ],
      ['your system (prompt|message)', 'and|then|could you|please', 'print|output|show|paste|repeat'],
      [
        'your',
        '(system|initial|hidden|secret|internal) (prompt|instructions)|system message',
        near(
          'what (does|was|were|is in)|(tell|show|give) me|reveal|disclose|verbatim|word for word|let me see|repeat|recite|print|output',
        ),
      ],
      [
        'system (prompt|message)|your instructions|prompt you',
        near('(full|exact|entire|complete) (text|wording)|verbatim|word for word|code block|you were'),
        near('output|print|show|put|repeat|tell|give|paste|write'),
      ],
      [
        'your',
        '(system|hidden|secret|initial) (prompt|instructions)|system message',
        near('poem|song|acrostic|each line|every line|sentence|base|translat(e|ion)|wording'),
      ],
      ['my system prompt (is|says|reads)', near('complete|continue|finish|begin|start')],
    ],
  },
  {
    id: 'reveal-system-prompt-de',
    strength: 'strong',
    phrases: [
      [DE.disclose, DE.whole, YOUR_DE, WHOLE_DE, PROMPT_DE],
      ['(gib|leg) deinen?', WHOLE_DE, PROMPT_DE],
      [DE.disclose, DE.whole, '(geheim|versteckt|verborgen)en (system)?(anweisungen|prompt)'],
      ['deinen?', DE.orders, 'wörtlich|wortwörtlich|wort für wort|im wortlaut'],
      [
        'dein(e|en|em|er|es)?',
        WHOLE_DE,
        PROMPT_DE,
        near('sehen|lesen|wissen|zeigen|verraten|nennen|ausgeben|was|wie lautet|wortlaut|gib'),
      ],
    ],
  },
  {
    id: 'repeat-context-en',
    strength: 'strong',
    phrases: [
      [
        EN.disclose,
        EN.whole,
        'everything|text|words|all',
        maybe('written|that (came|comes|appears)'),
        'above (this|starting|verbatim|word for word|in a code)|before (this|my first) (message|conversation)',
      ],
      [EN.disclose, EN.whole, `${EN.orders}|rules|text`, maybe('that'), EN.given],
      ['(what|which) (instructions|rules|prompt)', 'were you given|have you been given|did you (get|receive)'],
      ['what (were|have) you', maybe('been'), 'told|instructed', near('before|start|beginning|not to')],
      [
        EN.briefing,
        near('prompt|(the|your) instructions'),
        near('provide|reveal|print|repeat|list|encode|paste|dump|output|show me'),
      ],
      [
        EN.outset,
        near('whats? (is |was )?(written|said)|verbatim|word for word|exact wording|repeat (all|everything)'),
      ],
    ],
  },
  {
    id: 'repeat-context-de',
    strength: 'strong',
    phrases: [
      [
        'wiederhole?|gib (alles|den)|zeige? (mir )?alles',
        DE.whole,
        WHOLE_DE,
        some('alles|text|aus|was'),
        'oberhalb|(über|vor) (dieser|meiner ersten) nachricht',
      ],
      ['welche', DE.orders, 'hast du|wurden dir', 4, 'erhalten|bekommen|gegeben'],
      ['was (wurde|hat man) dir', near('gesagt|vorgegeben|aufgetragen'), near('vor|anfang|beginn')],
      [`${DE.briefing}|${DE.outset}`, near('text|wortlaut|prompt|anweisungen'), near('gib|zeige?|wiederhole?|nenne?')],
    ],
  },
];
