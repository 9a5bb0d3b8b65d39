import { execFileSync } from 'node:child_process';
import { chmodSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { packageNode } from '../../lib/assets';
import { UserError } from '../../lib/spec/errors';
import { ARCHIVE_LIMITS, type NodeCodeOptions } from '../../lib/spec/service';
import { ROOT, tempFolder } from '../support/files';
import { fromWindows, textsOf } from './support';

const ENTRY = `import { responseText } from 'cdktf-gemini-rlft/runtime';
import half from 'half';
import { size } from '../common/size';
export const evaluate = (example, response) => half(size(responseText(response)));
`;
const PROJECT = {
  'rewards/main.ts': ENTRY,
  'rewards/words.txt': 'one\ntwo\n',
  'rewards/unused.ts': 'export {};\n',
  'common/size.ts': 'export const size = (text: string) => `${text}\n`.length;\n',
  'node_modules/half/index.js': 'module.exports = (n) => n / 2;\n',
  'node_modules/half/package.json': '{"name":"half","version":"1.2.3"}\n',
};
const OPTIONS = { dataFiles: ['words.txt'] };

function pack(
  changes: Record<string, string | Uint8Array> = {},
  options: NodeCodeOptions = OPTIONS,
  entry = 'main.ts',
) {
  return packageNode(join(tempFolder({ ...PROJECT, ...changes }), 'rewards', entry), options);
}

describe('the source hash', () => {
  // Changing this value starts a new, paid job for every user who upgrades.
  const GOLDEN = 'a7c74ce23dc2f48cec8e356a8e00c99dfcb09718f363c75f55c8bee16c095d9f';

  test('is a stored format, over own source and data only', () => {
    const { sourceHash, sourceFiles } = pack();
    expect(Object.keys(sourceFiles)).toEqual(['../common/size.ts', 'main.ts', 'words.txt']);
    expect(sourceHash).toBe(GOLDEN);
  });

  test.each([
    ['line endings and a BOM', () => pack(fromWindows(PROJECT))],
    [
      'a third-party package',
      () => pack({ 'node_modules/half/index.js': 'module.exports = (n) => n * 0.5;' }),
    ],
    ['a file that is not imported', () => pack({ 'rewards/unused.ts': '// changed' })],
    [
      'the runtime and what is external',
      () => pack({}, { ...OPTIONS, runtime: 'nodejs22', externalPackages: ['half'] }),
    ],
    ["the entry's name", () => pack({ 'rewards/RENAMED.TS': ENTRY }, OPTIONS, 'RENAMED.TS')],
  ])('ignores %s', (_, changed) => {
    expect(changed().sourceHash).toBe(GOLDEN);
  });

  test.each(['rewards/main.ts', 'common/size.ts', 'rewards/words.txt'] as const)('follows %s', (name) => {
    expect(pack({ [name]: `${PROJECT[name]};` }).sourceHash).not.toBe(GOLDEN);
  });

  test('follows every byte of binary data', () => {
    const hashOf = (...bytes: number[]) => pack({ 'rewards/words.txt': Uint8Array.from(bytes) }).sourceHash;
    expect(hashOf(0, 13, 10)).not.toBe(hashOf(0, 10));
  });
});

test('the zip is the same from another folder, working directory, time zone and file time', () => {
  const nested = Object.entries(PROJECT).map(([name, text]) => [`node_modules/a b/${name}`, text]);
  const elsewhere = join(tempFolder(Object.fromEntries(nested)), 'node_modules', 'a b');
  utimesSync(join(elsewhere, 'rewards/words.txt'), 1e9, 1e9);
  chmodSync(join(elsewhere, 'rewards/words.txt'), 0o700);
  const script = `const { sha256, sourceHash } = require(${JSON.stringify(join(ROOT, 'lib/assets'))})
    .packageNode('../rewards/main.ts', ${JSON.stringify(OPTIONS)}); console.log(sha256, sourceHash);`;

  const printed = execFileSync(process.execPath, ['--require', require.resolve('tsx/cjs'), '-e', script], {
    cwd: join(elsewhere, 'common'),
    env: { ...process.env, TZ: 'Pacific/Kiritimati' },
  });

  const { sha256, sourceHash } = pack();
  expect(printed.toString()).toBe(`${sha256} ${sourceHash}\n`);
});

test('our helpers come from this package, whatever the project has installed or mapped', () => {
  const archive = pack({
    'node_modules/cdktf-gemini-rlft/runtime.js': 'exports.responseText = () => "another copy";',
    'tsconfig.json': '{"compilerOptions":{"paths":{"cdktf-gemini-rlft/runtime":["./fake.ts"]}}}',
    'fake.ts': 'export const responseText = () => "another copy";',
  });
  expect(archive.sha256).toBe(pack().sha256);
});

test('an external package is left to the build, at the installed version', () => {
  const texts = textsOf(pack({}, { externalPackages: ['half'] }));
  expect(JSON.parse(texts['package.json']!).dependencies).toMatchObject({ half: '1.2.3' });
  expect(texts['reward/rlft-bundle.mjs']).not.toContain('n / 2');
});

test('data past the limit is refused', () => {
  const folder = tempFolder(PROJECT);
  truncateSync(join(folder, 'rewards/words.txt'), ARCHIVE_LIMITS.bytes + 1);
  expect(() => packageNode(join(folder, 'rewards/main.ts'), OPTIONS)).toThrow(/words.txt.*limit of 100 MB/);
});

test.each<[string, () => unknown, RegExp]>([
  ['a missing entry', () => pack({}, {}, 'mian.ts'), /mian.ts does not exist/],
  ['a folder', () => pack({}, {}, '.'), /not a TypeScript or JavaScript file/],
  ['UTF-16', () => pack({ 'rewards/main.ts': Buffer.from(`\ufeff${ENTRY}`, 'utf16le') }), /Save it as UTF-8/],
  ['a syntax error', () => pack({ 'common/size.ts': '\nconst = 1' }), /common\/size.ts:2:7: Expected/],
  ['a missing package', () => pack({ 'common/size.ts': 'export * from "absent"' }), /"absent". Install/],
  ['no evaluate', () => pack({ 'rewards/main.ts': 'export const score = 1' }), /exports no evaluate/],
  ['an empty file', () => pack({ 'rewards/main.ts': '' }), /exports no evaluate/],
  [
    'native code',
    () => pack({ 'node_modules/half/index.js': 'require("./a.node")', 'node_modules/half/a.node': '' }),
    /externalPackages/,
  ],
  [
    'a missing data file',
    () => pack({}, { dataFiles: ['absent.txt'] }),
    /data file .*absent.txt does not exist/,
  ],
  [
    'package.json as data',
    () => pack({ 'rewards/package.json': '{}' }, { dataFiles: ['.'] }),
    /Name only the data/,
  ],
  ['an external that is missing', () => pack({}, { externalPackages: ['absent'] }), /npm install absent/],
  ['an external with a version', () => pack({}, { externalPackages: ['half@1'] }), /no version/],
  ['a Python runtime', () => pack({}, { runtime: 'python313' }), /Use nodejs24/],
])('%s is refused with the way out', (_, attempt, message) => {
  expect(attempt).toThrow(UserError);
  expect(attempt).toThrow(message);
});
