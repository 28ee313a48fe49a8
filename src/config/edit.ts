import { isMap, isScalar, parseDocument, YAMLMap } from 'yaml';
import { pairOf } from './parse.ts';

/** A change with no value deletes the key. */
export interface SettingChange {
  readonly path: readonly string[];
  readonly value?: unknown;
}

/** Changes some keys of a YAML text, and keeps its comments, order, spelling and line ends. */
export function editYaml(text: string, changes: readonly SettingChange[]): string {
  const document = parseDocument<YAMLMap, false>(text);
  if (!isMap(document.contents)) document.contents = new YAMLMap();

  function apply(map: YAMLMap, [key = '', ...rest]: readonly string[], value: unknown): void {
    const pair = pairOf(map, key);
    const writtenKey = pair?.key ?? key;
    if (rest.length) {
      const child = isMap(pair?.value) ? pair.value : new YAMLMap();
      apply(child, rest, value);
      if (child.items.length) map.set(writtenKey, child);
      else map.delete(writtenKey);
    } else if (value === undefined) {
      map.delete(writtenKey);
    } else {
      const node = document.createNode(value);
      if (isScalar(pair?.value)) node.comment = pair.value.comment;
      map.set(writtenKey, node);
    }
  }

  for (const { path, value } of changes) apply(document.contents, path, value ?? undefined);
  const edited = document.toString({ lineWidth: 0 });
  return text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited;
}
