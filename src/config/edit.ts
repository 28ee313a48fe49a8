import { type Document, isMap, isNode, isScalar, type Node, stringify, visit, YAMLMap } from 'yaml';
import { pairOf, parseYaml } from './parse.ts';
import { childShape, SETTINGS_SHAPE, type Shape } from './shape.ts';

/** A change with no value deletes the key. */
export interface SettingChange {
  readonly path: readonly string[];
  readonly value?: unknown;
}

/** Changes some keys of a YAML text, and keeps its comments, order, spelling and line ends. */
export function editYaml(text: string, changes: readonly SettingChange[]): string {
  const document = parseYaml(text);
  const root = isMap(document.contents) ? document.contents : new YAMLMap();
  document.contents = root;
  for (const { path, value } of changes) {
    expandAliases(document, pairOf(root, path[0] ?? '', SETTINGS_SHAPE)?.value);
    apply(root, SETTINGS_SHAPE, path, value ?? undefined);
  }
  const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited;
}

function apply(map: YAMLMap, shape: Shape | undefined, [key = '', ...rest]: readonly string[], value: unknown): void {
  const pair = pairOf(map, key, shape);
  const writtenKey = pair?.key ?? key;
  if (rest.length) {
    const child = isMap(pair?.value) ? pair.value : new YAMLMap();
    apply(child, childShape(shape, key), rest, value);
    if (child.items.length) map.set(writtenKey, child);
    else map.delete(writtenKey);
  } else if (value === undefined) {
    map.delete(writtenKey);
  } else {
    const node = parseYaml(stringify(value, { aliasDuplicateObjects: false })).contents;
    if (node && isScalar(pair?.value)) node.comment = pair.value.comment;
    map.set(writtenKey, node);
  }
}

/** Writes out the aliases that lead into or out of a section, so that a change in one place changes no other. */
function expandAliases(document: Document, section: unknown): void {
  if (!isNode(section)) return;
  const inside = new Set<unknown>();
  visit(section, (_, node) => void inside.add(node));
  visit(document, {
    Alias(_, alias) {
      const source = alias.resolve(document);
      if (!source || !(inside.has(alias) || inside.has(source))) return undefined;
      return Object.assign(source.clone() as Node, { anchor: undefined });
    },
  });
}
