/** The docs' samples compile against the built package, and their links lead somewhere. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compile } from './support/compile';
import { ROOT, tempFolder } from './support/files';

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');

/** A sample with no imports of its own is the inside of a stack, with the usual names in scope. */
function asFile(sample: string): string {
  if (/^import /m.test(sample)) return sample;
  const exported = [
    ...read('api/cdktf-gemini-rlft.api.md').matchAll(/^export (?:abstract )?\w+ (\w+)/gm),
  ].map((match) => match[1]);
  return `import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { GcsBackend, TerraformOutput, TerraformStack, TerraformVariable } from 'cdktf';
import { ${exported.join(', ')} } from 'cdktf-gemini-rlft';
declare const stack: TerraformStack, job: TuningJob, grader: RewardService;
export function sample(this: TerraformStack) {\n${sample}\n}`;
}

test('every TypeScript sample compiles', () => {
  const samples = PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```(?:ts|typescript)\n(.*?)^```/gms)].map((match, index) => [
      `${page.replace(/\W/g, '-')}-${index + 1}.ts`,
      asFile(match[1]!),
    ]),
  );
  const files = Object.fromEntries(samples);
  const folder = tempFolder(files);
  mkdirSync(join(folder, 'node_modules'));
  for (const name of ['cdktf', '@cdktf', 'constructs', '@types'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  symlinkSync(ROOT, join(folder, 'node_modules', 'cdktf-gemini-rlft'));

  expect(samples.length).toBeGreaterThan(20);
  expect(compile(Object.keys(files), folder)).toBe('');
}, 180_000);

test('every Python sample compiles', () => {
  const samples = PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```python\n(.*?)^```/gms)].map((match) => match[1]!),
  );

  expect(samples.length).toBeGreaterThan(0);
  for (const input of samples) {
    expect(
      spawnSync('python3', ['-c', 'import sys; compile(sys.stdin.read(), "sample", "exec")'], {
        input,
        encoding: 'utf8',
      }).stderr,
    ).toBe('');
  }
});

test.each(PAGES)('the links of %s lead to a file and a heading', (page) => {
  const anchorsOf = (file: string) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map((match) =>
      match[1]!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = [
    ...read(page)
      .replace(/^```.*?^```/gms, '')
      .matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g),
  ];

  const broken = links.filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
  });

  expect(broken.map(([link]) => link)).toEqual([]);
});
