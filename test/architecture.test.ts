/** Imports point one way, as docs/architecture.md says. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './support/files';

const LIB = join(ROOT, 'lib');
const files = readdirSync(LIB, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const folderOf = (file: string) => file.split('/')[0]!;

/** What a file loads at run time, and with `types` what it only names. */
function importsOf(file: string, types = false): string[] {
  const pattern = /^(?:import|export) (type )?[^;]*?from '([^']+)'|\brequire\('([^']+)'\)/gms;
  const matches = [...readFileSync(join(LIB, file), 'utf8').matchAll(pattern)].filter(
    (match) => types || !match[1],
  );
  return matches
    .map((match) => match[2] ?? match[3]!)
    .map((target) => {
      if (!target.startsWith('.')) return target;
      const path = join(dirname(file), target);
      return existsSync(join(LIB, `${path}.ts`)) ? `${path}.ts` : `${path}/index.ts`;
    });
}

test('each folder imports exactly the folders that the docs list', () => {
  const rows = [
    ...readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').matchAll(/^\| `(\w+)` +\|[^|]+\|(.*)\|$/gm),
  ];
  const folders = readdirSync(LIB).filter((name) => name !== 'index.ts');
  const used = (folder: string) => {
    const targets = files
      .filter((file) => folderOf(file) === folder)
      .flatMap((file) => importsOf(file, true));
    return folders.filter(
      (other) =>
        other !== folder && other !== 'spec' && targets.some((target) => target.startsWith(`${other}/`)),
    );
  };
  const listed = rows.map(
    ([, folder, cell]) => [folder!, [...cell!.matchAll(/`(\w+)`/g)].map((match) => match[1])] as const,
  );

  expect(Object.fromEntries(folders.map((folder) => [folder, used(folder)]))).toEqual({
    ...Object.fromEntries(listed),
    cli: expect.not.arrayContaining(['constructs']),
  });
});

test("only the constructs import CDKTF, and none imports the provider's root", () => {
  const outside = files
    .filter((file) => folderOf(file) !== 'constructs')
    .flatMap((file) => importsOf(file, true));

  expect(outside.filter((target) => /^(cdktf$|constructs$|@cdktf)/.test(target))).toEqual([]);
  expect(files.flatMap((file) => importsOf(file, true))).not.toContain('@cdktf/provider-google');
});

test('there is no circle of imports', () => {
  const done = new Set<string>();
  const circles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
    else if (files.includes(file) && !done.has(file))
      importsOf(file).forEach((target) => visit(target, [...path, file]));
    done.add(file);
  };
  files.forEach((file) => visit(file, []));

  expect(circles).toEqual([]);
});
