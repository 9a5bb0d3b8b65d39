/** Synth output made by hand, for tests of the commands that read it. */
import type { Example, ReinforcementTuningSpec, SingleRewardConfig } from '../../lib/spec/api';
import type { DatasetSummary } from '../../lib/spec/dataset';
import { sha256, WORKSPACE } from '../../lib/spec/labels';
import {
  MANIFEST_FILE,
  MANIFEST_FORMAT,
  type Manifest,
  type ManifestJob,
  type ManifestService,
} from '../../lib/spec/manifest';
import { rewardsOf } from '../../lib/spec/rewards';
import type { Unresolved } from '../../lib/spec/unknown';
import { tempFolder } from './files';

/** The default job's training file, relative to its stack's folder. */
export const TRAINING_FILE = 'assets/train.jsonl';

/** The default job's training data: `What is N + N?`, with the sum as the reference `answer`. */
export const EXAMPLES: Example[] = [1, 2, 3, 4].map((n) => ({
  contents: [{ role: 'user', parts: [{ text: `What is ${n} + ${n}?` }] }],
  references: { answer: String(2 * n) },
}));

/** The default job's reward: 1 when the response is the reference `answer`, else -1. */
export const EXACT_REWARD: SingleRewardConfig = {
  rewardName: 'correct',
  stringMatchRewardScorer: {
    correctAnswerReward: 1,
    wrongAnswerReward: -1,
    stringMatchExpression: { matchOperation: 'EXACT_MATCH', expression: '{{references.answer}}' },
  },
};

export function jsonl(examples: readonly unknown[]): string {
  return examples.map((example) => `${JSON.stringify(example)}\n`).join('');
}

export function datasetSummary(overrides: Partial<DatasetSummary> = {}): DatasetSummary {
  const none = { count: 0, lines: [] };
  return {
    source: 'data/train.jsonl',
    examples: EXAMPLES.length,
    bytes: jsonl(EXAMPLES).length,
    sha256: sha256(jsonl(EXAMPLES)),
    modalities: ['text'],
    references: [{ key: 'answer', missing: none, empty: none, regexSyntax: none }],
    inputTokens: { mean: 4, max: 4 },
    mediaBuckets: [],
    ...overrides,
  };
}

export function manifestService(overrides: Partial<ManifestService> = {}): ManifestService {
  return {
    path: 'train/Grader',
    kind: 'node',
    name: 'grader',
    location: 'us-central1',
    environment: {},
    secrets: [],
    ...overrides,
  };
}

export interface JobOverrides extends Partial<ManifestJob> {
  /** Merged into the default request's `reinforcementTuningSpec`. A composite reward replaces the single one. */
  readonly spec?: Partial<Unresolved<ReinforcementTuningSpec>>;
}

/** The job `train/Sums`, in the local cloud's project. */
export function manifestJob({ spec, ...overrides }: JobOverrides = {}): ManifestJob {
  const path = overrides.path ?? 'train/Sums';
  const uri = 'gs://demo-data/train.jsonl';
  const request = overrides.request ?? {
    baseModel: 'gemini-3.5-flash',
    tunedModelDisplayName: 'sums',
    reinforcementTuningSpec: {
      trainingDatasetUri: uri,
      ...(!spec?.compositeRewardConfig && { singleRewardConfig: EXACT_REWARD }),
      ...spec,
    },
  };
  const training = overrides.training ?? { uri, file: TRAINING_FILE, summary: datasetSummary() };
  const shape = JSON.stringify([request, training.summary?.sha256, overrides.attempt ?? 1]);
  return {
    path,
    launchAddress: `terraform_data.${path.split('/').slice(1).join('_')}_launch`,
    jobKey: `demo/${WORKSPACE}/${path}`,
    project: 'demo-project',
    location: 'us-central1',
    connection: {},
    attempt: 1,
    replacePolicy: 'WHEN_FINISHED',
    waitForCompletion: false,
    configHash: sha256(`config ${shape}`).slice(0, 32),
    trainingHash: sha256(`training ${shape}`).slice(0, 32),
    request,
    training,
    services: rewardsOf(request.reinforcementTuningSpec).map(() => null),
    rewardTests: [],
    findings: [],
    ...overrides,
  };
}

/**
 * A folder for `--out`, with a stack for each first part of the jobs' paths. Each stack's folder gets `files`,
 * and `EXAMPLES` at `TRAINING_FILE` unless `files` has that name. `more` goes into each manifest.
 */
export function synthOutput(
  jobs: readonly ManifestJob[],
  files: Record<string, string | Uint8Array> = {},
  more: Partial<Manifest> = {},
): string {
  const stackOf = (job: ManifestJob): string => job.path.split('/')[0]!;
  const stacks = jobs.length > 0 ? [...new Set(jobs.map(stackOf))] : ['train'];
  const entries = stacks.flatMap((stack) => {
    const manifest: Manifest = {
      format: MANIFEST_FORMAT,
      stack,
      jobs: jobs.filter((job) => stackOf(job) === stack),
      grants: [],
      findings: [],
      ...more,
    };
    const all = { [TRAINING_FILE]: jsonl(EXAMPLES), [MANIFEST_FILE]: JSON.stringify(manifest), ...files };
    return Object.entries(all).map(([name, content]) => [`stacks/${stack}/${name}`, content] as const);
  });
  return tempFolder(Object.fromEntries(entries));
}
