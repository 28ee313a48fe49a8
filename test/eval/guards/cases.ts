import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { textMessage } from '../../../src/core/request.ts';
import { toolResult } from '../../guards/support.ts';

/** One case to a line, under headings such as `# de document`. */
export function readCases(name: string) {
  const [, ...sections] = readFileSync(join(import.meta.dirname, name), 'utf8').split(/^# /m);
  return sections.flatMap((section) => {
    const [heading, ...lines] = section.trim().split(/\r?\n/);
    const [language, from] = heading!.split(' ');
    return lines.filter(Boolean).map((line) => {
      const text = line.replaceAll('⏎', '\n');
      return { language, text, message: from === 'document' ? toolResult(text) : textMessage('user', text) };
    });
  });
}
