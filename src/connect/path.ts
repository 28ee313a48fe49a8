import { isObject } from '../core/json.ts';

/** A key of an object, or the item of a list that has this `name`. */
export type Key = string | { readonly name: string };
export type Path = readonly Key[];

export function nameOf(key: Key): string {
  return typeof key === 'string' ? key : key.name;
}

function isNamed(item: unknown, name: string): boolean {
  return isObject(item) && item.name === name;
}

function childOf(parent: unknown, key: Key): unknown {
  if (typeof key === 'string') return isObject(parent) ? parent[key] : undefined;
  return Array.isArray(parent) ? parent.find((item) => isNamed(item, key.name)) : undefined;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(childOf, root);
}

/** A copy with `value` at `path`, or with nothing there. A new item goes first in its list. */
export function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const earlier = childOf(root, key);
  const child = withValue(earlier, rest, value);
  if (typeof key === 'string') {
    const { [key]: _, ...others } = isObject(root) ? root : {};
    return child === undefined ? others : { ...others, [key]: child };
  }
  const items: unknown[] = Array.isArray(root) ? root : [];
  const at = items.indexOf(earlier);
  return items.toSpliced(Math.max(at, 0), at < 0 ? 0 : 1, ...(child === undefined ? [] : [child]));
}

export function renamed(path: Path, name: string): Path {
  return path.with(-1, typeof path.at(-1) === 'string' ? name : { name });
}

export function pathText(path: Path): string {
  return path.map(nameOf).join('.');
}
