import { digestOf, memoize } from '../../core/memo.ts';
import { type Message, textOf } from '../../core/request.ts';
import { callsOf } from '../../dialects/history.ts';
import { isErrorLine, pathsIn } from './essentials.ts';
import { answeredCalls, rememberRewrites, showsFile } from './texts.ts';

const MIN_LINES = 60;
const MIN_DECLARATIONS = 3;
/** What was read in this many last turns is what the model is working with. */
const RECENT_TURNS = 3;

const LINE_NUMBER = /^ *\d+(?:\t|→| ?\| ?|: )/;
const DECLARATION =
  /^\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|async|final) )*(?:function\*?|class|interface|enum|struct|trait|impl|def|fn|func|type) +(?:\([^()]*\) )?(\w+)|^\s*(?:[\w<>[\],]+ ){0,5}(?!(?:if|for|while|switch|catch)\b)(\w+)\([^()]*\)[^;(){]*\{$|^(?:export )?const (\w+)/;
const FENCED = /^(```.*\n)([\s\S]*?)\n```/gm;
const LONGEST_SIGNATURE = 300;

function declaredIn(line: string): string | undefined {
  const match = line.length <= LONGEST_SIGNATURE ? DECLARATION.exec(line) : undefined;
  return match?.[1] ?? match?.[2] ?? match?.[3];
}

/** Keeps the signatures. Code that declares a name which the task mentions stays whole. */
function outlineCode(code: string, mentioned: ReadonlySet<string>): string {
  const lines = code.split('\n');
  if (lines.length < MIN_LINES || /^@@ -\d/m.test(code)) return code;
  const bare = lines.map((line) => line.replace(LINE_NUMBER, '').trimEnd());
  const names = bare.map(declaredIn);
  const declared = names.filter((name) => name !== undefined);
  if (declared.length < MIN_DECLARATIONS || declared.some((name) => mentioned.has(name))) return code;

  const kept = ['[An outline. Read the file again for the lines left out.]'];
  const named = new Set<string>();
  for (const [at, line] of lines.entries()) {
    // In code, `user.name` is no path unless it stands in a string or has a slash.
    const paths = pathsIn(line).filter((path) => !named.has(path) && (/[\\/]/.test(path) || /['"`]/.test(line)));
    for (const path of paths) named.add(path);
    if (names[at] || paths.length || isErrorLine(line)) kept.push(line);
    else if (kept.at(-1) !== '…') kept.push('…');
  }
  const outline = kept.join('\n');
  return outline.length < code.length ? outline : code;
}

const fileName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;
const filesIn = (text: string): string[] =>
  pathsIn(text)
    .map(fileName)
    .filter((name) => name.includes('.'));
const filesOfCalls = memoize((message: Message) => callsOf(message).flatMap((call) => filesIn(call.arguments)));

const remembered = rememberRewrites();

/** Outlines long code from earlier turns, unless the last prompt or a recent tool call is about it. */
export function outline(
  messages: readonly Message[],
  prompts: readonly Message[],
  mayChange: (at: number, inResult: boolean) => boolean,
): Message[] {
  const replies = messages.flatMap(({ role }, at) => (role === 'assistant' ? [at] : []));
  const recentFrom = replies.at(-RECENT_TURNS) ?? 0;
  const task = textOf(prompts.flatMap(({ parts }) => parts));
  const files = new Set([...filesIn(task), ...messages.slice(recentFrom).flatMap(filesOfCalls)]);
  const mentioned = new Set(task.match(/\w{4,}/g));
  const calls = answeredCalls(messages);

  return messages.map((message, at) => {
    if (at >= recentFrom || !mayChange(at, true)) return message;
    const aside = (calls[at] ?? [])
      .filter((call) => showsFile(call) && !filesIn(call.arguments).some((name) => files.has(name)))
      .map(({ id }) => id);
    const pasted = mayChange(at, false);
    return remembered(message, `${aside} ${pasted} ${prompts.map(digestOf)}`, (text, result) => {
      if (result) return aside.includes(result.callId) ? outlineCode(text, mentioned) : text;
      if (!pasted || filesIn(text).some((name) => files.has(name))) return text;
      return text.replace(
        FENCED,
        (_, fence: string, code: string) => `${fence}${outlineCode(code, mentioned)}\n\`\`\``,
      );
    });
  });
}
