import { dirname, relative, sep } from 'node:path';

/** An absolute folder and those above it, nearest first. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** A relative path that is spelled the same on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).split(sep).join('/');
}
