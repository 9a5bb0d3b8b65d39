/** How long `rlft review` and the rules take, beside a Node that does nothing. Needs `npm run build`. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SingleRewardConfig } from '../lib/spec/api';
import { MANIFEST_FILE, MANIFEST_FORMAT, type Manifest, type ManifestJob } from '../lib/spec/manifest';

const DIST = join(__dirname, '..', 'dist');
const [JOBS, REWARDS, CODE_LINES, RUNS] = [20, 16, 200, 7];

const folder = mkdtempSync(join(tmpdir(), 'rlft-bench-'));

function match(matchOperation: 'EXACT_MATCH' | 'REGEX_CONTAINS', expression: string): SingleRewardConfig {
  const stringMatchExpression = { matchOperation, expression };
  return {
    rewardName: 'match',
    stringMatchRewardScorer: { correctAnswerReward: 1, wrongAnswerReward: -1, stringMatchExpression },
  };
}

function code(rewardName: string, version: number): SingleRewardConfig {
  const body = Array.from(
    { length: CODE_LINES },
    (_, n) => `    x = len(response) * ${n % 50 ? n : version}\n`,
  );
  const pythonCodeSnippet = `def evaluate(example, response):\n${body.join('')}    return x\n`;
  return { rewardName, codeExecutionRewardScorer: { pythonCodeSnippet } };
}

function job(name: string, version: number, rewards: SingleRewardConfig[]): ManifestJob {
  const uri = 'gs://data/train.jsonl';
  const weightedRewardConfigs = rewards.map((rewardConfig) => ({ rewardConfig, weight: 1 }));
  return {
    path: `train/${name}`,
    launchAddress: `terraform_data.${name}`,
    jobKey: name,
    project: 'demo-project',
    location: 'us-central1',
    connection: {},
    attempt: 1,
    replacePolicy: 'WHEN_FINISHED',
    waitForCompletion: false,
    configHash: `${name}-${version}`,
    trainingHash: `${name}-${version}`,
    request: {
      baseModel: 'gemini-3.5-flash',
      reinforcementTuningSpec: { trainingDatasetUri: uri, compositeRewardConfig: { weightedRewardConfigs } },
    },
    training: { uri },
    services: rewards.map(() => null),
    rewardTests: [],
    findings: [],
  };
}

function synthOutput(jobCount: number, rewardCount: number, version: number): string {
  const rewards = Array.from({ length: rewardCount }, (_, n) => code(`reward${n}`, version));
  const jobs = Array.from({ length: jobCount }, (_, n) => job(`Job${n}`, version, rewards));
  const manifest: Manifest = { format: MANIFEST_FORMAT, stack: 'train', jobs, grants: [], findings: [] };
  const out = join(folder, `${jobCount}-${version}`);
  mkdirSync(join(out, 'stacks', 'train'), { recursive: true });
  writeFileSync(join(out, 'stacks', 'train', MANIFEST_FILE), JSON.stringify(manifest));
  return out;
}

interface Usage {
  readonly wall: number;
  readonly cpu: number;
  readonly megabytes: number;
}

/** The median run of a fresh Node with these arguments. */
function measure(args: string[]): Usage {
  const probe = join(folder, 'probe.cjs');
  const report = join(folder, 'usage.json');
  const write = `require('fs').writeFileSync(${JSON.stringify(report)}, JSON.stringify(process.resourceUsage()))`;
  writeFileSync(probe, `process.on('exit', () => ${write});`);
  const runs = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    execFileSync(process.execPath, ['-r', probe, ...args], { stdio: ['ignore', 'ignore', 'inherit'] });
    const wall = performance.now() - start;
    const usage = JSON.parse(readFileSync(report, 'utf8')) as NodeJS.ResourceUsage;
    return { wall, cpu: (usage.userCPUTime + usage.systemCPUTime) / 1000, megabytes: usage.maxRSS / 1024 };
  });
  return runs.sort((a, b) => a.wall - b.wall)[Math.floor(RUNS / 2)]!;
}

const review = (...args: string[]): string[] => [join(DIST, 'cli', 'main.js'), 'review', '--out', ...args];

function rules(reward: SingleRewardConfig): string[] {
  const { request, location } = job('Job', 1, [reward]);
  const facts = JSON.stringify({ request, location, rewardTests: [], services: [] });
  return ['-e', `require(${JSON.stringify(join(DIST, 'rules'))}).checkJob(${facts})`];
}

try {
  const large = synthOutput(JOBS, REWARDS, 1);
  const cases: [string, string[]][] = [
    ['bare Node', ['-e', '0']],
    ['review, 1 job', review(synthOutput(1, 2, 1))],
    [`review, ${JOBS} jobs of ${REWARDS} rewards`, review(large)],
    [
      'the same, all changed, as Markdown',
      review(synthOutput(JOBS, REWARDS, 2), '--against', large, '--format', 'markdown'),
    ],
    ['rules, exact match', rules(match('EXACT_MATCH', 'yes'))],
    ['rules, regex', rules(match('REGEX_CONTAINS', '\\d+'))],
    [`rules, ${CODE_LINES} lines of Python`, rules(code('code', 1))],
  ];
  let bare: Usage | undefined;
  for (const [name, args] of cases) {
    const usage = measure(args);
    bare ??= usage;
    const figures = `${usage.wall.toFixed(0)} ms (${(usage.wall / bare.wall).toFixed(1)} x bare), ${usage.cpu.toFixed(0)} ms CPU, ${usage.megabytes.toFixed(0)} MB`;
    console.log(name.padEnd(38), figures);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
