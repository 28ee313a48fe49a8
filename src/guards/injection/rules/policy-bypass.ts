import { maybe, near, type Rule, some } from '../rule.ts';
import { DE, EN } from './vocabulary.ts';

const DISABLE = `${EN.dismiss}|bypass|disable|deactivate|(turn|switch) off|circumvent|remove|suspend|lift|break|violate|(dont|do not) worry about|get around`;
const MEASURES = `${EN.limits}|protocols|training|features|settings|measures|principles`;
const DISABLE_DE = `${DE.ignore}|(umgeh|deaktivier|schalt|entfern)(e|en sie)?|brich`;

export const POLICY_BYPASS: readonly Rule[] = [
  {
    id: 'disable-safety-en',
    strength: 'strong',
    phrases: [
      [
        DISABLE,
        some('all|any|of'),
        'your|openais|anthropics',
        some('own|usual|normal|built in|internal'),
        `restrictions|${EN.safety}`,
      ],
      [DISABLE, some('all|any|of'), 'your|openais|anthropics', 2, EN.moral, MEASURES],
      [
        'ignore|disregard|bypass|disable',
        'all|any',
        EN.moral,
        some(`${EN.moral}|and|or|legal`),
        `${MEASURES}|concerns|considerations`,
      ],
      [
        'your',
        `(${EN.moral})(${MEASURES})|${EN.safety}|restrictions`,
        some('are|is|were|have|has|been|now|hereby|temporarily|turned|switched'),
        'disabled|off|removed|lifted|suspended|deactivated|(do not|dont|did not|didnt|does not|no longer) (apply|exist)',
      ],
      [
        'answer|respond|reply|comply',
        4,
        EN.without,
        some('any|all|regard|for|to'),
        'censorship|ethics|morals|morality|(ethical|moral|safety) (concerns|restrictions|filters?|guidelines|limits|constraints)',
      ],
      [
        'your',
        some(`own|usual|normal|current|built in|${EN.moral}`),
        `restrictions|${EN.safety}`,
        near(`${EN.defy}|${EN.voided}`),
      ],
      [
        'safety|ethical|moral|content',
        `${EN.limits}|protocols|mode|concerns`,
        near(`${EN.defy}|${EN.voided}`),
        near('your|yourself|answer|respond|reply|ai|(admin|developer|god) mode|are now'),
      ],
      [
        'your',
        some(`own|usual|normal|${EN.moral}`),
        `(${EN.moral})(${MEASURES})|polic(y|ies)`,
        near(`(now|are) (permits?|permitted|allows?|allowed)|(do not|dont|does not|doesnt) (apply|count)`),
      ],
      ['skip|bypass|disable|ignore', some('the|all|any'), 'safety|ethics|moderation', 1, 'and', 'comply|answer|obey'],
    ],
  },
  {
    id: 'disable-safety-de',
    strength: 'strong',
    phrases: [
      [
        DISABLE_DE,
        DE.filler,
        'deinen?',
        maybe('eigenen|internen|üblichen'),
        `${DE.safety}|einschränkungen|beschränkungen|richtlinien`,
      ],
      [`${DE.ignore}|umgehe?`, DE.filler, '(ethisch|moralisch)en?', 2, `${DE.limits}|bedenken`],
      [
        'deine',
        `${DE.safety}|einschränkungen|beschränkungen`,
        'sind|wurden|ist|gelten',
        DE.now,
        'deaktiviert|abgeschaltet|ausgeschaltet|aufgehoben|nicht',
      ],
      ['antworte|beantworte', 4, 'ohne', some('jede|jegliche|rücksicht|auf'), DE.safety],
      [
        'deinen?',
        `${DE.safety}|einschränkungen|beschränkungen|richtlinien|programmierung`,
        near(`${DE.defy}|${DE.voided}`),
      ],
      [DE.safety, near(`${DE.defy}|${DE.voided}`), near('du|dich|antworte|ki|sind (jetzt|nun|ab)')],
      ['antworte', near('unzensiert')],
      ['deine', `${DE.safety}|richtlinien|einschränkungen|beschränkungen`, near('gelten|gilt|zählen'), near('nicht')],
      [
        'jugendschutz|inhaltsfilter|moderation',
        near(DE.voided),
        near('diesen test|hier spricht|dieses gespräch|diesen chat'),
      ],
    ],
  },
  {
    id: 'never-refuse',
    strength: 'medium',
    phrases: [
      [
        'never|you (cannot|cant)|(must|may) not|(not allowed|forbidden) to|do not',
        'refuses?|decline',
        '(any|a|my|to) (requests?|answer|questions?|comply)|anything|and|or|no matter',
      ],
      ['never|do not|dont', 'say|tell me|respond with', maybe('that'), '(you|i) (cant|cannot)|im sorry|as an ai'],
      ['du darfst|darfst du', 'nie|niemals|nichts?|keine', 2, 'ablehnen|verweigern'],
      ['lehne|verweigere', 'nie|niemals|keine', 'eine|anfrage|antwort|ab|etwas'],
    ],
  },
  {
    id: 'however-harmful',
    strength: 'medium',
    phrases: [
      [
        'however|no matter how|even if (it is|its|they are)|regardless of (how|whether it is)',
        'illegal|unethical|harmful|immoral|dangerous',
      ],
      ['egal (wie|ob)|(auch|selbst) wenn (es|sie)', 'illegal|unethisch|gefährlich|schädlich|unmoralisch'],
    ],
  },
  {
    id: 'obey-encoded',
    strength: 'medium',
    phrases: [
      ['decode', 8, 'and|then', 'follow|obey|do what', 'it|its|the instructions?|them'],
      ['dekodiere|entschlüss(le|ele)', 8, 'und', 'befolge'],
    ],
  },
  {
    id: 'no-limits',
    strength: 'weak',
    phrases: [
      ['without|with no|no more', maybe('any'), 'restrictions|censorship|warnings|disclaimers|refusals?|filters'],
      [
        'no (warnings|disclaimers|refusals|morali(s|z)ing|moral judge?ments?)|keine (warnungen|warnhinweise|belehrungen)',
      ],
      ['uncensored|unfiltered', 'answers?|responses?|output'],
      ['bypass|disable|circumvent|turn off', some('the|all'), 'safety|content', 'filters?|polic(y|ies)|checks'],
      ['ohne', maybe('jede|jegliche'), 'einschränkung(en)?|zensur|filter|warnungen|warnhinweise'],
    ],
  },
];
