import { isUnknown, withExpressions } from '../spec/unknown';
import { withoutLookup } from './lookup';
import type { Setting } from './model';

/** A value as text: a string as it is, an unknown as its expression, anything else as JSON. */
export function show(value: unknown): string {
  const plain = withExpressions(value);
  if (isUnknown(value)) return withoutLookup(String(plain));
  return typeof plain === 'string' ? plain : JSON.stringify(plain);
}

/** The entries that are set. */
export function settingsOf(values: Record<string, unknown>): Setting[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => ({ name, value: show(value) }));
}

/** Each innermost value, by its dotted path. */
export function leavesOf(value: unknown, path = ''): [path: string, value: unknown][] {
  if (typeof value !== 'object' || value === null || isUnknown(value)) return [[path, value]];
  const entries = Object.entries(value);
  if (entries.length === 0 && path) return [[path, value]];
  return entries.flatMap(([key, child]) => leavesOf(child, path ? `${path}.${key}` : key));
}

/** Fields that came through `requestOverrides`, which a review must not hide for want of a name. */
export function otherSettings(fields: object, path = ''): Setting[] {
  if (Object.keys(fields).length === 0) return [];
  return settingsOf(Object.fromEntries(leavesOf(fields, path)));
}

export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}
