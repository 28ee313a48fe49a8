/** What no mode may lose. */

const TROUBLE =
  /error|\berr\b|fail|fatal|panic|exception|traceback|warn|denied|refused|cannot|unable to|not found|not ok|time[d ]*out|segmentation|[✗✘✖×❌]/i;
const WORD = /[\p{L}\p{N}_.@~+\\/-]+/gu;
const SLASH_OR_EXTENSION = /[\\/]|[^.]\.\p{L}[\p{L}\d]{0,9}$/u;
const LONGEST_PATH = 500;

export function isErrorLine(line: string): boolean {
  return TROUBLE.test(line);
}

export function pathsIn(text: string): string[] {
  return (text.match(WORD) ?? [])
    .filter((word) => word.length <= LONGEST_PATH)
    .map((word) => word.replace(/\.{1,3}$/, ''))
    .filter((word) => SLASH_OR_EXTENSION.test(word) && /\p{L}/u.test(word));
}
