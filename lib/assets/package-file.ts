/** Files of this package. Their paths are the same from lib/ and from dist/. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PACKAGE_ROOT = join(__dirname, '..', '..');

interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly files: string[];
  readonly devDependencies: Record<string, string>;
}

export function ownPackage(): PackageJson {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as PackageJson;
}

/** The path of a file that the build put in dist/bundles. */
export function bundledFile(...names: string[]): string {
  return join(PACKAGE_ROOT, 'dist', 'bundles', ...names);
}
