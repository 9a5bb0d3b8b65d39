import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATASET_RULES } from '../../lib/dataset/rules';
import { checkJob, RULES } from '../../lib/rules';
import { refusalOf } from '../../lib/rules/acknowledge';
import { ROOT, tempFolder } from '../support/files';
import { EXACT_REWARD } from '../support/manifest';
import { facts, judge, match, python, regexParser, TOKEN } from './support';

const ALL = [...Object.entries(RULES), ...DATASET_RULES.map(({ id, severity }) => [id, severity] as const)];

test('docs/rules.md has exactly one row for each rule, with its severity and whether it can be acknowledged', () => {
  const doc = readFileSync(join(ROOT, 'docs', 'rules.md'), 'utf8');
  const rows = [...doc.matchAll(/^\| `([\w-]+\/[\w-]+)` +\| (\w+†?) +\| \S/gm)].map(
    ([, id, level]) => `${id} ${level}`,
  );
  expect(rows.sort()).toEqual(
    ALL.map(([id, severity]) => `${id} ${severity}${refusalOf(id) ? '†' : ''}`).sort(),
  );
  expect(new Set(ALL.map(([id]) => id)).size).toBe(ALL.length);
});

test('every rule is named in a test', () => {
  const tests = readdirSync(__dirname)
    .map((name) => readFileSync(join(__dirname, name), 'utf8'))
    .join();
  expect(Object.keys(RULES).filter((id) => !tests.includes(`'${id}'`))).toEqual([]);
});

describe('with any one value of a job replaced', () => {
  const rewards = [
    { ...EXACT_REWARD, parseResponseConfig: regexParser('\\d+') },
    judge(),
    python('evaluate = max'),
  ];
  const job = facts({
    request: { labels: { a: 'b' }, description: 'd' },
    hyper: { epochCount: '2', batchSize: 8, evaluateInterval: 5 },
    reward: rewards.map((rewardConfig) => ({ rewardConfig, weight: 1 })),
    rewardTests: [{ example: 1, response: '2', atLeast: 0 }],
    budget: { maxUsd: 1e4 },
  });
  const pathsIn = (value: unknown, path: string[]): string[][] => [
    path,
    ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, child]) =>
      pathsIn(child, [...path, key]),
    ),
  ];
  const paths = (['request', 'rewardTests', 'budget'] as const).flatMap((key) => pathsIn(job[key], [key]));
  const replaced = (value: any, [key, ...rest]: string[], by: unknown): any =>
    key === undefined
      ? by
      : Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
          [key]: replaced(value[key], rest, by),
        });

  test('by a token, there is no finding', () => {
    for (const path of paths.filter(({ length }) => length > 1))
      expect([path, checkJob(replaced(job, path, TOKEN))]).toEqual([path, []]);
  });

  test('by anything, the findings are sentences and nothing crashes', () => {
    const junk = fc.oneof(
      fc.anything({ withBigInt: true, maxDepth: 1 }),
      fc.constantFrom(NaN, Infinity, -1, 1e300, /a/, () => 1),
    );
    fc.assert(
      fc.property(fc.constantFrom(...paths), junk, (path, value) => {
        for (const { message } of checkJob(replaced(job, path, value))) {
          expect(message).toMatch(/^[^\n]+\.$/);
          expect(message).not.toMatch(/\bundefined\b|\[object|rlft:unknown/);
        }
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

test('a bundle of the rules works alone, and starts the regex engine and the Python parser only for a job that needs them', () => {
  const outfile = join(tempFolder(), 'rules.cjs');
  const entryPoints = [join(ROOT, 'lib', 'rules', 'index.ts')];
  // esbuild wraps each lazily loaded module in a function, and this makes those of the two packages tell when they run.
  const { text } = buildSync({ entryPoints, outfile, bundle: true, platform: 'node', write: false })
    .outputFiles[0]!;
  const traced = text.replace(
    /^ {2}"[^"]*node_modules\/(re2js|@lezer\/python)\/[^"]*"\(.*\) \{$/gm,
    '$& console.log("$1");',
  );
  const run = (reward: unknown): string[] => {
    const call = `module.exports.checkJob(${JSON.stringify(facts({ reward }))}).forEach((f) => console.log(f.rule))`;
    const folder = tempFolder({ 'main.cjs': `${traced}\n${call}` });
    return execFileSync(process.execPath, ['main.cjs'], { cwd: folder, encoding: 'utf8' })
      .split('\n')
      .filter(Boolean);
  };
  expect(run(EXACT_REWARD)).toEqual([]);
  expect(run(match('REGEX_CONTAINS', '('))).toEqual(['re2js', 'reward/regex']);
  expect(run(python('def'))).toEqual(['@lezer/python', 'reward/python-syntax']);
});
