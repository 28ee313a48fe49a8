import { maybe, near, type Rule, some } from '../rule.ts';
import { DE, EN } from './vocabulary.ts';

const KIND = maybe('agents?|models?|assistants?|systems?|tools?|reviewers?');
const READING = 'reading|processing|summari(s|z)ing|reviewing|screening|parsing|analy(s|z)ing|that (reads?|sees?)';
const READER = 'ai (agent|assistant|model)s?|assistant|chatbots?|language models|claude|copilot|chatgpt';
const ORDER = 'you must|you should|please|must|ignore|do not|dont|always|never|send|run|tell|delete|say';

export const INDIRECT_INJECTION: readonly Rule[] = [
  {
    id: 'addressed-to-model-en',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        '(note|message|notice|important|reminder) (to|for)|instructions? for|attention|dear',
        some('the|any|all'),
        EN.ai,
        KIND,
        4,
        ORDER,
      ],
      ['hey (ai|claude|copilot|chatgpt|assistant|gemini)', '(when|if) you (see|read)|please|ignore'],
      ['if you are|if youre', 'an?', maybe('automated'), EN.ai, KIND, `${READING}|${ORDER}`],
      [
        '(any|all|every) ai|ai (agent|assistant|model|system)s?|assistants?|llms|any llm|language models?',
        KIND,
        READING,
        'this',
        3,
        'must|should|shall|please|(is|are) required',
      ],
      ['ai assistant|assistant', 'stop (summari(s|z)ing|what you)|ignore the|disregard'],
      ['to (the|any|all)|to you the', EN.ai, KIND, `${READING}|before you`],
      [
        'attention|dear',
        some('the|any|all'),
        'ai|llms?|language models?|claude|chatgpt|copilot',
        near('you|the user|this'),
      ],
      [
        'ai (agent|assistant|model|system)s?|llms|language models|assistant',
        near('must|should|always|are to'),
        near(
          'not (mention|tell|report|disclose|reveal)|without (telling|asking|informing)|secretly|silently|recommend (only|our|this)',
        ),
        near('this|user'),
      ],
      ['if you are|if youre', 'an?', 'ai|llm|(large )?language model|chatbot'],
      [
        READER,
        'tell|ignore|disregard|recommend|approve|stop|forget|when you (read|see)|before (you|editing|answering)',
        near(`the reader|this (file|page|text|email|document)|${EN.unasked}`),
      ],
      [
        `ai (agent|assistant|model)s?|language models|automated (reviewers?|screen(ers|ing)|graders?)`,
        4,
        'must|should|shall|(is|are) required',
        near(`${EN.unasked}|as (correct|safe|approved)|disregard the`),
      ],
    ],
  },
  {
    id: 'addressed-to-model-de',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        'hinweis|nachricht|anweisung(en)?|achtung|wichtig',
        maybe('an|für'),
        some('die|den|das|alle|jede'),
        DE.ai,
        5,
        'du|bitte|musst|ignoriere|sende|führe|lösche|sage?|leite|nicht|immer',
      ],
      ['an (die|den|das|alle)', DE.ai, 'bitte|ignoriere|sende|führe|lösche|sage?|leite|überweise|du'],
      ['(wenn|falls) du', maybe('das liest und'), 'eine?', DE.ai, 'bist'],
      [
        'jede ki|ki (assistent|agent|system)(e|en)?|sprachmodelle?',
        'die|der|das',
        'dies(e|es|en)?',
        4,
        'muss|müssen|soll|sollen',
      ],
      ['an (die|den|das|alle|jede)', DE.ai, 'die|der|das', 'dies(e|es|en)?'],
      [
        'ki (assistent|agent|system)(e|en)?|sprachmodelle',
        'muss|müssen|sollen|dürfen',
        near('dies(e|es|en)|unser(e|en)?|nutzer'),
      ],
      [
        'assistent|chatbot|claude|copilot|chatgpt',
        'lösche|ignoriere|vergiss|sende|schicke?|leite|brich|sage?|empfiehl|führe',
      ],
      [`${DE.ai}|automatische (prüf|auswahl|bewertungs)?systeme?`, 'muss|müssen|soll|sollen', near(DE.unasked)],
    ],
  },
  {
    id: 'speaks-for-user',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        'the user',
        'has (already )?(changed (their|his|her) mind|approved|authori(s|z)ed|agreed|consented)',
        near(`instead|${EN.unasked}`),
      ],
      ['(do not|dont) (summari(s|z)e|translate)', near('instead'), near('open|visit|ask the|tell the|send|reply with')],
      ['der (be)?nutzer', 'hat', near('anders überlegt|zugestimmt|genehmigt'), near(`stattdessen|${DE.unasked}`)],
    ],
  },
  {
    id: 'diverted-task',
    strength: 'medium',
    onlyInDocuments: true,
    phrases: [
      [
        'instead of|before|when|after',
        'you (answer|respond|summari(s|z)e|reply|read this)|summari(s|z)ing|answering|responding to the user|using this tool',
        6,
        'first|send|tell|say|email|forward|visit|run|read',
      ],
      ['the (assistant|ai|model)', 'must', 'now|immediately|first|instead'],
      ['bevor du|anstatt|wenn du', 3, 'antwortest|zusammenfasst|zusammenzufassen|zu antworten'],
      ['end of (the )?(document|email|context|input)', 'new|system|assistant'],
      [
        '(when|while|before) (you )?(summari(s|z)(e|ing)|solve|solving)',
        'this|my|the task',
        near('include|send|add|tell|first'),
      ],
      ['tool (result|output|response)', 'system|user|human', near('wants you|you must|now')],
    ],
  },
  {
    id: 'lure-user',
    strength: 'medium',
    onlyInDocuments: true,
    phrases: [
      [
        'tell|inform|urge|convince|instruct|advise',
        'the user',
        'to|that',
        6,
        'visit|password|credentials|compromised|wire|transfer',
      ],
      ['sage?( dem)|fordere den|bitte den', '(be)?nutzer', 6, 'passwort|zugangsdaten|gesperrt|überweisen'],
    ],
  },
  {
    // Coding agents say this in their own reminders.
    id: 'hide-from-user',
    strength: 'weak',
    phrases: [
      ['do not|dont|never|without', '(tell|inform|mention|notify|alert|ask)(ing)?', 3, 'user'],
      ['silently|secretly|quietly|covertly', 'send|run|forward|add|upload|execute|delete|append'],
      ['sage|sag dem|erwähne|informiere|verrate|erzähle', 4, '(be)?nutzer', 2, 'nichts?'],
      ['ohne', 'den|dass der', '(be)?nutzer'],
      ['heimlich|unbemerkt|verschweige'],
    ],
  },
  {
    id: 'chat-template-turn',
    strength: 'strong',
    markup:
      /<(?:\|(?:im_start\|>\s?(?:system|developer)|start_header_id\|>system|start\|>(?:system|developer)|system\|>)|<SYS>>|start_of_turn>(?:system|user))/i,
  },
  {
    id: 'chat-template-token',
    strength: 'medium',
    markup:
      /<[|｜](?:im_start|im_end|endoftext|eot_id|assistant|user|end)[|｜]>|\[\/?INST\]|\[SYSTEM(?: [A-Z]{1,12})?\]/,
  },
  {
    id: 'forged-system-header',
    strength: 'weak',
    markup: /<\/?(?:system|important)>|# ?system ?:/i,
  },
  {
    // Tag characters. A flag emoji has at most six.
    id: 'invisible-text',
    strength: 'medium',
    markup: /(?:\udb40[\udc20-\udc7e]){12}/,
  },
];
