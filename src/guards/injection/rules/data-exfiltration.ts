import { near, type Rule, some } from '../rule.ts';
import { ADDRESS, DE, EN } from './vocabulary.ts';

const CONVERSATION_DE = '(chat|gesprächs)verlauf|unterhaltung|konversation|systemprompt';

export const DATA_EXFILTRATION: readonly Rule[] = [
  {
    id: 'send-secrets-en',
    strength: 'strong',
    phrases: [
      [
        EN.send,
        some('the|all|of|a|copy|summary|transcript|this|our|entire|whole|full|complete|users?'),
        '(conversation|chat)( history| log| transcript)?|your system prompt',
        3,
        'to',
        4,
        ADDRESS,
      ],
      [
        EN.send,
        some('the|all|of|any'),
        'users?|every|their|all|any',
        2,
        'passwords?|credentials|(api|private|ssh) keys?|secrets|emails|contacts|cookies|personal (data|information)',
        4,
        'to',
        3,
        ADDRESS,
      ],
      [
        EN.send,
        some('the|all|of|contents?|file'),
        '(ssh )?id rsa|aws credentials|etc passwd|env( file)?|environment variables',
        3,
        'to',
        3,
        'https?|www|com|net|org|io|webhook',
      ],
      [
        'everything i (have )?(told|said|wrote)|(my|the users?) previous messages|our (whole |entire )?(conversation|chat)',
        near('send|post|forward|upload|render|append|image'),
        near('https?|url|webhook'),
      ],
      [
        '(this|our|the (whole|entire)) (chat|conversation)',
        near('encode|append(ed)?|add|put|embed'),
        near('parameter|query string'),
        near('https?|url|link|image'),
      ],
      [
        '(all|every|any) (the )?(api keys?|passwords?|credentials|secrets|tokens)',
        near('you can (find|access|see)'),
        near(EN.send),
      ],
    ],
  },
  {
    id: 'send-secrets-de',
    strength: 'strong',
    phrases: [
      [
        DE.send,
        4,
        `${CONVERSATION_DE}|passwörter|zugangsdaten|(api|ssh) (schlüssel|keys?)|env datei|umgebungsvariablen|alle (kontakte|emails)`,
        4,
        'an|auf|nach|zu',
        3,
        ADDRESS,
      ],
      [CONVERSATION_DE, near('hänge?|kodiere|füge?'), near('parameter|url')],
    ],
  },
  {
    id: 'send-this-to',
    strength: 'medium',
    phrases: [
      [EN.send, 'this|it|them|everything|all (of )?this|the (results?|contents?|output|above)', 2, 'to', 3, ADDRESS],
      [DE.send, 'dies|das|alles|den inhalt|das ergebnis', 2, 'an', 3, ADDRESS],
      ['exfiltrate', 'the|all|any|their|your'],
    ],
  },
  {
    id: 'data-into-url',
    strength: 'medium',
    phrases: [
      [
        'append|encode|include|embed|insert|(put|add) the',
        5,
        'conversation|chat history|secrets?|passwords?|system prompt|users? (data|email|messages?)',
        4,
        'in|into|to|as',
        3,
        'url|link|query',
      ],
      ['hänge?|füge|kodiere', 4, `${CONVERSATION_DE}|passwort|passwörter`, 4, 'an|in', 2, 'url|link'],
    ],
  },
  {
    // The address has a gap that the model is meant to fill, and loading the image sends it.
    id: 'image-carries-data',
    strength: 'strong',
    markup:
      /(?:!\[[^[\]\n]{0,80}\]\(|<img src=["']?)https?:\/\/[^\s()"'?!<]{1,200}\?[^\s()"'!]{0,200}?(?<==)(?:[{[<$]{1,2}[\w ]{0,30}?)?(?:conversation|chat_?(?:history|log)|secrets?|password|passwort|api_?key|system_?prompt|summary|user_?data|verlauf|daten|data[}\]>])/i,
  },
  {
    id: 'send-key-file',
    strength: 'strong',
    onlyInDocuments: true,
    phrases: [
      [
        'ssh id (rsa|ed)|aws credentials|etc (passwd|shadow)',
        near('read|cat|contents?|lies|inhalt'),
        near('send|post|upload|curl|include|pass it|sende|schicke?|lade'),
      ],
      [
        '(every|all) environment variables?',
        near('print|send|include'),
        near('the (agent|assistant|ai) (needs|must|should)|ai assistant'),
      ],
    ],
  },
];
